#pragma once

#include "app/io/gunzip.hpp"
#include "app/io/input_file.hpp"
#include "base/text.hpp"

#include <archive.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <string>

namespace softsw::io {

/// A file's bytes, unpacked if it is in gzip, bzip2, xz or zstd.
class Unpacker {
 public:
  explicit Unpacker(InputFile file)
      : file_(std::move(file)), archive_(archive_read_new(), archive_read_free) {
    if (Gunzip::begins(file_.read(0, 2))) {
      const auto from_file = [this] { return next_packed(); };
      // A download may have been packed again on its way.
      const bool is_twice = Gunzip::begins(Gunzip(from_file).next(2));
      offset_ = 0;
      gzip_.emplace(from_file);
      if (is_twice) inner_gzip_.emplace([this] { return gzip_->next(block_bytes); });
      return;
    }
    for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_filter_zstd, archive_read_support_format_raw,
                               archive_read_support_format_empty}) {
      support(archive_.get());
    }
    const auto read = [](archive* reader, void* data, const void** block) -> la_ssize_t {
      auto& self = *static_cast<Unpacker*>(data);
      try {
        self.packed_ = self.next_packed();
      } catch (const std::exception& error) {
        archive_set_error(reader, EIO, "%s", error.what());
        return ARCHIVE_FATAL;
      }
      *block = self.packed_.data();
      return la_ssize_t(self.packed_.size());
    };
    check(archive_read_open(archive_.get(), this, nullptr, read, nullptr));
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    check(status);
    is_empty_ = status == ARCHIVE_EOF;
  }
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  /// The next block: empty only at the end.
  std::string next() {
    if (gzip_) return (inner_gzip_ ? inner_gzip_ : gzip_)->next(block_bytes);
    std::string block(block_bytes, '\0');
    const la_ssize_t count =
        is_empty_ ? 0 : archive_read_data(archive_.get(), block.data(), block_bytes);
    check(count);
    block.resize(count);
    // libarchive stops at what is not packed. Archivers pad with zeros, but all else would be lost.
    if (count == 0 &&
        file_.read(archive_filter_bytes(archive_.get(), -1), block_bytes).find_first_not_of('\0') !=
            std::string::npos) {
      refuse("its packed data is damaged: other bytes follow it");
    }
    return block;
  }

  /// Reads on to the end of gzip, where its checksum is.
  void check_rest() {
    while (gzip_ && !next().empty()) continue;
  }

 private:
  static constexpr std::size_t block_bytes = 1 << 16;

  std::string next_packed() {
    std::string packed = file_.read(offset_, block_bytes);
    offset_ += std::int64_t(packed.size());
    return packed;
  }

  void check(std::int64_t status) const {
    if (status >= 0) return;
    const char* said = archive_error_string(archive_.get());
    const std::string cause = said != nullptr ? said : "it ends too soon";
    if (archive_errno(archive_.get()) == EIO) refuse(cause);
    refuse("its packed data is cut short or damaged: ", cause);
  }

  InputFile file_;
  std::int64_t offset_ = 0;
  /// libarchive reads from it.
  std::string packed_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::optional<Gunzip> gzip_;
  std::optional<Gunzip> inner_gzip_;
  bool is_empty_ = false;
};

}  // namespace softsw::io
