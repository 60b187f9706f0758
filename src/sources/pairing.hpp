#pragma once

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

/// Where the sequences of each pair lie among the packed codes.
struct Pairing {
  HostList<std::int64_t> query_offsets;
  HostList<std::int64_t> target_offsets;
  HostList<PairIndex> pairs;

  /// Comes first. It refuses what `shape_of` does, and a sequence that ends beyond so many codes.
  [[nodiscard]] Shape checked_shape(std::int64_t query_codes, std::int64_t target_codes) const;

  /// The pairs [first, first + count).
  [[nodiscard]] Pairing piece(std::int64_t first, std::int64_t count) const;

  [[nodiscard]] PairIndex index(std::int64_t pair) const;
  [[nodiscard]] PairIndex starts(std::int64_t pair) const;
  [[nodiscard]] PairLengths lengths(std::int64_t pair) const;
};

}  // namespace softsw::detail
