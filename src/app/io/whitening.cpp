#include "app/io/whitening.hpp"

#include "base/text.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

namespace softsw::io {
namespace {

std::optional<std::string> member_of(const std::string& vectors_path, std::string_view wanted) {
  const auto path = std::filesystem::path(vectors_path).replace_extension(".whitening.npz");
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip(zip.get());
  std::array<char, 1 << 14> block{};
  const bool is_open =
      archive_read_open_filename(zip.get(), path.c_str(), block.size()) == ARCHIVE_OK;
  for (archive_entry* entry = nullptr;
       is_open && archive_read_next_header(zip.get(), &entry) == ARCHIVE_OK;) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || name != wanted) continue;
    std::string bytes;
    la_ssize_t count = 0;
    while ((count = archive_read_data(zip.get(), block.data(), block.size())) > 0)
      bytes.append(block.data(), count);
    if (count == 0) return bytes;
  }
  refuse(path.string(), ": it is damaged, or is not the whitening that embed wrote");
}

}  // namespace

std::optional<std::string> whitening_of(const std::string& vectors_path) {
  return member_of(vectors_path, "projection.npy");
}

std::string model_of(const std::string& vectors_path) {
  std::string text = member_of(vectors_path, "model.npy").value_or("");
  text.erase(std::remove(text.begin(), text.end(), '\0'), text.end());
  return text;
}

}  // namespace softsw::io
