#pragma once

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace softsw::io {

/// The CRC-32 of `bytes`, following on from that of the bytes before them.
inline std::uint32_t digest(std::string_view bytes, std::uint32_t before = 0) {
  if (bytes.empty()) return before;
  return std::uint32_t(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace softsw::io
