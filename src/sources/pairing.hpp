#pragma once

#include <softsw/shape.hpp>

#include <cstdint>
#include <optional>

namespace softsw::detail {

/// Where the sequences of each pair lie among the packed codes.
struct Pairing {
  HostList<std::int64_t> query_offsets;
  HostList<std::int64_t> target_offsets;
  HostList<PairIndex> pairs;
  /// In place of the queries: so many profiles, of so many rows.
  std::optional<Shape> profiles = {};

  /// Comes first. It refuses what `shape_of` does, and a sequence that ends beyond so many codes.
  [[nodiscard]] Shape checked_shape(std::int64_t query_codes, std::int64_t target_codes) const;

  /// The pairs [first, first + count).
  [[nodiscard]] Pairing piece(std::int64_t first, std::int64_t count) const;

  [[nodiscard]] PairIndex index(std::int64_t pair) const;
  [[nodiscard]] PairIndex starts(std::int64_t pair) const;
  [[nodiscard]] PairLengths lengths(std::int64_t pair) const;
};

/// Pairs in which every query meets every target. The pair of the qth and the tth is number
/// q * strides.query + t * strides.target.
struct Grid {
  std::int64_t queries;
  std::int64_t targets;
  PairIndex strides;
};

/// If the pairs are one, row by row or column by column. `pair_at` gives a `query` and a `target`.
template <class PairAt>
std::optional<Grid> grid_of(std::int64_t pairs, PairAt pair_at) {
  for (const bool is_by_query : {true, false}) {
    const auto outer = [&](auto nth) {
      return is_by_query ? pair_at(nth).query : pair_at(nth).target;
    };
    const auto inner = [&](auto nth) {
      return is_by_query ? pair_at(nth).target : pair_at(nth).query;
    };
    std::int64_t run = 1;
    while (run < pairs && outer(run) == outer(run - 1)) ++run;
    bool is_grid = pairs > 0 && pairs % run == 0;
    for (std::int64_t first = run; is_grid && first < pairs; first += run) {
      for (std::int64_t nth = 0; is_grid && nth < run; ++nth)
        is_grid = outer(first + nth) == outer(first) && inner(first + nth) == inner(nth);
    }
    if (is_grid)
      return is_by_query ? Grid{pairs / run, run, {run, 1}} : Grid{run, pairs / run, {1, run}};
  }
  return {};
}

}  // namespace softsw::detail
