#pragma once

// How far a search has come, and that as text. docs/cluster.md describes the format.

#include "app/search/ranking.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace softsw::search_detail {

/// Everything that the output depends on, as labels and values.
using Identity = std::vector<std::pair<std::string, std::string>>;

/// Null if it has no such label.
const std::string* value_in(const Identity& identity, const std::string& label);

/// The first difference, as "label (a, not b)". Empty if there is none.
std::string difference(const Identity& a, const Identity& b);

/// In place of a newline, between the rows of one pair.
inline constexpr char row_separator = '\x1e';

/// What a pass over the targets does for a block of queries.
enum class Scan {
  /// Scores every pair, and keeps each query's best. The next scan is `align`.
  select,
  align,
  /// Both at once, where no list can be cut.
  whole,
  /// Finds the members of each query's next profile. It comes before the others.
  gather,
};

/// How much of a file has been written.
struct Written {
  std::int64_t bytes = 0;
  std::uint32_t digest = 0;
};

inline constexpr int format_version = 2;

struct State {
  Identity identity;
  std::int64_t queries_done = 0;
  /// Of the finished blocks' rows, which are in a file of their own.
  std::int64_t rows_done = 0;
  Written rows = {};
  /// Those whose lists were cut.
  std::int64_t cut_queries = 0;

  /// 0 if the next block has not begun.
  std::int64_t block_queries = 0;
  Scan scan = Scan::select;
  std::int64_t targets_done = 0;
  /// The block's rows so far, which are in another file, in no order.
  Written found = {};
  /// Those that have been selected.
  std::vector<RankedPair> hits = {};

  /// The block's finished scans that gathered, and their members with those of the present one.
  std::int64_t iterations_done = 0;
  Written members = {};
  /// Of the finished blocks, if they are to be saved.
  Written profiles = {};

  /// The format that it was read from.
  int version = format_version;

  void forget_block() {
    block_queries = targets_done = iterations_done = 0;
    found = members = {};
    hits.clear();
  }
};

std::string to_text(const State& state);

/// Refuses text that is damaged, or of a later format.
State parse_state(const std::string& text);

}  // namespace softsw::search_detail
