#pragma once

#include <cstdint>
#include <vector>

namespace softsw::io {

/// A compact database has a byte for each book and letter. That picks one of the book's vectors,
/// and the letter's is their sum.
struct Codebooks {
  static constexpr int books = 8;
  static constexpr int entries = 256;

  std::int64_t features = 0;
  /// Books x entries x features.
  std::vector<float> vectors;

  /// From positions x books to positions x features.
  [[nodiscard]] std::vector<float> decoded(const std::vector<std::uint8_t>& codes) const {
    std::vector<float> sums(codes.size() / books * features);
    for (std::size_t nth = 0; nth < codes.size(); ++nth) {
      const float* entry = &vectors[(nth % books * entries + codes[nth]) * features];
      float* sum = &sums[nth / books * features];
      for (std::int64_t feature = 0; feature < features; ++feature) sum[feature] += entry[feature];
    }
    return sums;
  }
};

}  // namespace softsw::io
