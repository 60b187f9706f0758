#pragma once

#include "app/io/profile.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace softsw::io {

/// The scores of a query's neighbouring positions against one entry of a codebook.
struct alignas(64) Lookup {
  static constexpr int rows = 16;
  float scores[rows];
};

/// One query or target: a sequence, or a vector for each of its positions.
struct Record {
  std::string name;
  /// In upper case.
  std::string letters = {};
  std::vector<float> vectors = {};
  std::int64_t length = 0;
  /// Where its vectors begin in their file. For a sequence from a part of a file, its first byte.
  std::int64_t first_position = 0;
  /// For a query. It scores in place of the letters, which are then its consensus or its seed.
  std::shared_ptr<const Profile> profile = {};
  /// In place of the vectors, for a compact database: a target's codes, and a query's scores
  /// against each of the codebooks' entries.
  std::vector<std::uint8_t> codes = {};
  std::vector<Lookup> lookups = {};

  [[nodiscard]] std::int64_t bytes() const {
    return std::int64_t(sizeof(Record) + name.size() + letters.size() + codes.size() +
                        vectors.size() * sizeof(float) + lookups.size() * sizeof(Lookup) +
                        (profile ? length * sizeof(Profile::Position) : 0));
  }
};

}  // namespace softsw::io
