#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace softsw::io {

/// What a .npy file says about its array.
struct NpyHeader {
  char kind = 0;  // NumPy's letter: b (bool), i, u or f.
  int item_bytes = 0;
  bool is_byte_swapped = false;
  bool is_fortran_order = false;
  std::vector<std::int64_t> shape;

  /// The shape as Python prints it.
  [[nodiscard]] std::string shape_text() const;
};

/// Parses the Python dictionary that follows a .npy file's preamble.
/// Throws an Error if it is malformed, or describes anything but real numbers.
NpyHeader parse_npy_header(std::string_view text);

/// All that comes before the data in a .npy file of native floats, in C order.
std::string npy_preamble(int item_bytes, const std::vector<std::int64_t>& shape);

}  // namespace softsw::io
