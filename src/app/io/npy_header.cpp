#include "app/io/npy_header.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace softsw::io {
namespace {

/// Reads the few Python literals that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text), size_(text.size()) {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (rest_.substr(0, token.size()) != token) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("'" + std::string(token) + "'");
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) fail("its end");
  }

  /// Calls `read_item` for each item of a comma-separated list that ends with `closer`.
  template <class ReadItem>
  void items_until(std::string_view closer, ReadItem read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string string() {
    const char* quote = accept("'") ? "'" : accept("\"") ? "\"" : nullptr;
    if (quote == nullptr) fail("a quoted name");
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    // The text may be quoted in a message.
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (text.size() > 40 || !std::all_of(text.begin(), text.end(), is_plain)) fail("a short name");
    rest_.remove_prefix(text.size());
    expect(quote);
    return std::string(text);
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  std::int64_t extent() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) fail("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 wrote long integers so.
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    refuse("the header is damaged: expected ", wanted, " at its character ",
           size_ - rest_.size() + 1);
  }

  std::string_view rest_;
  std::size_t size_;
};

[[noreturn]] void refuse_type(const std::string& what) {
  refuse("it holds ", what, ", not real numbers");
}

void parse_type(const std::string& descr, NpyHeader& header) {
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const std::string type = descr.substr(has_order ? 1 : 0);
  const std::string long_double = "f" + std::to_string(sizeof(long double));
  const std::set<std::string> readable{"b1", "i1", "i2", "i4", "i8", "u1",       "u2",
                                       "u4", "u8", "f2", "f4", "f8", long_double};
  if (readable.count(type) == 0) {
    const std::map<char, std::string> names{
        {'c', "complex numbers"},
        {'U', "text"},
        {'S', "text"},
        {'M', "dates"},
        {'m', "durations"},
        {'V', "raw bytes, perhaps bfloat16"},
        {'O', "pickled objects, such as matrices of different sizes"}};
    const auto name = names.find(type[0]);
    refuse_type((name == names.end() ? "an unknown type" : name->second) + " (dtype '" + descr +
                "')");
  }
  header.kind = type[0];
  header.item_bytes = std::stoi(type.substr(1));
  header.is_byte_swapped = descr[0] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
}

}  // namespace

std::string NpyHeader::shape_text() const {
  std::string text;
  for (const std::int64_t extent : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  std::set<std::string> missing{"descr", "fortran_order", "shape"};
  Scanner scanner(text);
  scanner.expect("{");
  scanner.items_until("}", [&] {
    const std::string key = scanner.string();
    if (missing.erase(key) == 0) refuse("the header has an unexpected key '", key, "'");
    scanner.expect(":");
    if (key == "descr") {
      if (scanner.accept("[")) refuse_type("records with named fields");
      parse_type(scanner.string(), header);
    } else if (key == "fortran_order") {
      header.is_fortran_order = scanner.boolean();
    } else {
      scanner.expect("(");
      scanner.items_until(")", [&] { header.shape.push_back(scanner.extent()); });
    }
  });
  scanner.expect_end();
  if (!missing.empty()) refuse("the header lacks '", *missing.begin(), "'");
  return header;
}

std::string npy_preamble(int item_bytes, const std::vector<std::int64_t>& shape) {
  NpyHeader header;
  header.shape = shape;
  const char order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
  std::string text = std::string("{'descr': '") + order + 'f' + std::to_string(item_bytes) +
                     "', 'fortran_order': False, 'shape': " + header.shape_text() + ", }";
  // The data starts at a multiple of 64 bytes. Three extents keep the length under 256.
  constexpr std::size_t fixed_bytes = 10;
  text.resize((fixed_bytes + text.size() + 64) / 64 * 64 - fixed_bytes - 1, ' ');
  return std::string("\x93NUMPY\x01") + '\0' + char(text.size() + 1) + '\0' + text + '\n';
}

}  // namespace softsw::io
