#include "app/io/line_reader.hpp"

#include "app/io/errors.hpp"
#include "app/io/unpacker.hpp"
#include "base/lanes.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace softsw::io {
namespace {

using namespace std::string_view_literals;

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

void refuse_binary(std::string_view start) {
  if (start.size() > 262 && start.substr(257, 5) == "ustar" && start[99] == '\0') {
    refuse("it is a tar archive: take the file out of it");
  }
  for (const auto& [magic, what] :
       {std::pair("PK\3\4"sv, "a zip archive or an office document, not plain text"),
        std::pair("BAM\1"sv, "a BAM file: convert it to FASTQ"),
        std::pair("\x93NUMPY"sv, "a .npy file, not text"),
        std::pair("\0\0\0\0\0\0\0\0"sv, "binary, not text")}) {
    if (starts_with(start, magic)) refuse("it is ", what);
  }
}

bool has_only_capitals(std::string_view line) {
  using Bytes = detail::Lanes<std::uint8_t, 16>;
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  if (line.size() < sizeof(Bytes)) return std::all_of(line.begin(), line.end(), is_capital);
  Bytes greatest{};
  for (std::size_t first = 0; first < line.size(); first += sizeof(Bytes)) {
    Bytes part;
    std::memcpy(&part, &line[std::min(first, line.size() - sizeof part)], sizeof part);
    greatest = detail::bigger<Bytes>(greatest, part - 'A');
  }
  const auto others = detail::bit_cast<detail::Lanes<std::uint64_t, 2>>(greatest > 'Z' - 'A');
  return (others[0] | others[1]) == 0;
}

}  // namespace

LineReader::LineReader(const InputFile& file)
    : bytes_(std::make_unique<Unpacker>(file)), file_(file) {}
LineReader::LineReader(InputFile file, const ByteRange& part)
    : file_(std::move(file)), unread_(part), has_begun_(true) {}
LineReader::LineReader(LineReader&& other) noexcept = default;
LineReader& LineReader::operator=(LineReader&& other) noexcept = default;
LineReader::~LineReader() = default;

/// Windows saves "Unicode" as UTF-16 with a byte-order mark.
void LineReader::look_at_start(std::string_view start) {
  refuse_binary(start);
  if (!starts_with(start, "\xFF\xFE") && !starts_with(start, "\xFE\xFF")) return;
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) refuse_with_errno("decode");
  decoder_ = {opened, iconv_close};
}

std::string LineReader::from_utf16(const std::string& block) {
  undecoded_ += block;
  std::string text(2 * undecoded_.size(), '\0');
  char* from = undecoded_.data();
  char* to = text.data();
  std::size_t left = undecoded_.size();
  std::size_t room = text.size();
  if (iconv(iconv_t(decoder_.get()), &from, &left, &to, &room) == std::size_t(-1) &&
      errno != EINVAL)
    refuse("its UTF-16 text is damaged");
  undecoded_.erase(0, undecoded_.size() - left);
  text.resize(text.size() - room);
  return text;
}

std::string LineReader::next_block() {
  if (bytes_) return bytes_->next();
  // They start small, for a reader that wants one record.
  const std::int64_t bytes =
      std::clamp<std::int64_t>(2 * std::int64_t(text_.size()), 1024, 1 << 16);
  std::string block = file_.read(unread_.first, std::min(bytes, unread_.end - unread_.first));
  unread_.first += std::int64_t(block.size());
  return block;
}

void LineReader::check_rest() {
  if (bytes_) bytes_->check_rest();
}

bool LineReader::refill() {
  while (position_ == text_.size()) {
    std::string block = next_block();
    if (block.empty() && !undecoded_.empty()) refuse("its UTF-16 text is cut short");
    if (block.empty()) return false;
    if (!std::exchange(has_begun_, true)) look_at_start(block);
    text_ = decoder_ ? from_utf16(block) : std::move(block);
    position_ = 0;
  }
  return true;
}

std::string_view LineReader::next_of_capitals() {
  if (follows_return_ || text_[position_] < 'A') return {};
  const std::string_view rest = std::string_view(text_).substr(position_);
  const std::size_t length = rest.find('\n');
  if (length == std::string_view::npos || !has_only_capitals(rest.substr(0, length))) return {};
  ++number_;
  position_ += length + 1;
  return rest.substr(0, length);
}

bool LineReader::next(std::string& line) {
  ++number_;
  line.clear();
  if (std::exchange(follows_return_, false) && refill() && text_[position_] == '\n') ++position_;
  if (!refill()) {
    --number_;
    return false;
  }
  first_byte_ = unread_.first - std::int64_t(text_.size() - position_);
  for (bool has_ended = false; !has_ended && refill();) {
    const auto first = text_.begin() + std::ptrdiff_t(position_);
    auto end = first + std::ptrdiff_t(std::strcspn(&*first, "\n\r"));
    end = std::find_if(end, text_.end(), [](char c) { return c == '\n' || c == '\r'; });
    if (std::int64_t(line.size()) + (end - first) > max_line_bytes) {
      refuse("the line is longer than the limit of 10^9 bytes");
    }
    line.append(first, end);
    has_ended = end != text_.end();
    follows_return_ = has_ended && *end == '\r';
    position_ = end - text_.begin() + (has_ended ? 1 : 0);
  }
  // Files that were joined have one each.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (starts_with(line, byte_order_mark)) line.erase(0, byte_order_mark.size());
  return true;
}

}  // namespace softsw::io
