#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace softsw::io {

/// One query or target: a sequence, or a vector for each of its positions.
struct Record {
  std::string name;
  /// In upper case.
  std::string letters = {};
  std::vector<float> vectors = {};
  std::int64_t length = 0;
  /// Where its vectors begin in their file. For a sequence from a part of a file, its first byte.
  std::int64_t first_position = 0;

  [[nodiscard]] std::int64_t bytes() const {
    return std::int64_t(sizeof(Record) + name.size() + letters.size() +
                        vectors.size() * sizeof(float));
  }
};

}  // namespace softsw::io
