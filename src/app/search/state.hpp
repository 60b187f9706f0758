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

/// The first difference, as "label (a, not b)". Empty if there is none.
std::string difference(const Identity& a, const Identity& b);

/// In place of a newline, between the rows of one pair.
inline constexpr char row_separator = '\x1e';

/// Queries are done in blocks. For each, the targets are read once to score, and once to align.
struct State {
  Identity identity;
  std::int64_t queries_done = 0;
  /// Of the finished blocks' rows, which are in a file of their own.
  std::int64_t rows_done = 0;
  std::int64_t row_bytes = 0;
  std::uint32_t row_digest = 0;

  /// 0 if the next block has not begun.
  std::int64_t block_queries = 0;
  bool is_aligning = false;
  std::int64_t targets_done = 0;
  std::vector<Hit> hits = {};
  /// For each hit, its rows without the last newline, or nothing if it has none yet.
  std::vector<std::string> rows = {};
};

std::string to_text(const State& state);

/// Refuses text that is damaged, or of a later format.
State parse_state(const std::string& text);

}  // namespace softsw::search_detail
