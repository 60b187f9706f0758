#pragma once

#include "sources/stored_lengths.hpp"

namespace softsw::detail {

/// The rows and columns of each pair's nodes: its lengths, and the border. They come from a list,
/// or else from the caller's lengths, or else are all the padded ones.
struct PairNodes {
  const PairLengths* list = nullptr;
  StoredLengths lengths = {};
  PairLengths padded = {};
  int border = 0;

  [[nodiscard]] bool vary() const { return list != nullptr || lengths.given(); }

  [[nodiscard]] SOFTSW_INLINE bool are_bad(std::int64_t pair) const {
    return lengths.given() && (std::uint64_t(lengths.at(pair, 0)) > std::uint64_t(padded.rows) ||
                               std::uint64_t(lengths.at(pair, 1)) > std::uint64_t(padded.columns));
  }

  /// A pair with bad lengths is swept whole, so that NaN reaches all of its outputs.
  SOFTSW_INLINE PairLengths operator[](std::int64_t pair) const {
    if (list != nullptr) return list[pair];
    if (!lengths.given() || are_bad(pair)) return {padded.rows + border, padded.columns + border};
    return {lengths.at(pair, 0) + border, lengths.at(pair, 1) + border};
  }
};

}  // namespace softsw::detail
