#include "app/search/locating.hpp"

#include <algorithm>
#include <numeric>

namespace softsw::search_detail {
namespace {

constexpr std::int64_t block_stride = 2048;
constexpr std::int64_t block_overlap = 512;
/// A path that comes so near its window's edge may go on beyond it.
constexpr std::int64_t path_reach = 256;
/// A hit is scored with so much around it.
constexpr std::int64_t hit_margin = 32;

/// The path, with so much before and after it as the pair has.
Window around(Window window, const Path& path, std::int64_t before, std::int64_t after) {
  const auto [rows, columns] = window.pair.lengths();
  // What lies far off the path's diagonals could not be reached.
  before = std::min(before, 2 * std::min(path.row_begin, path.column_begin) + hit_margin);
  after =
      std::min(after, 2 * std::min(rows - path.row_end, columns - path.column_end) + hit_margin);
  window.rows = {std::max<std::int64_t>(path.row_begin - before, 0),
                 std::min(path.row_end + after, rows)};
  window.columns = {std::max<std::int64_t>(path.column_begin - before, 0),
                    std::min(path.column_end + after, columns)};
  return window;
}

/// Nothing if the window has room around its path.
std::optional<Window> grown(const Window& window, const Path& path) {
  const Window needed = around(window, path, path_reach, path_reach);
  const bool grows_back =
      needed.rows.begin < window.rows.begin || needed.columns.begin < window.columns.begin;
  const bool grows_on =
      needed.rows.end > window.rows.end || needed.columns.end > window.columns.end;
  if (!grows_back && !grows_on) return {};
  const std::int64_t step = 2 * path_reach + (path.row_end - path.row_begin) / 2;
  return around(window, path, grows_back ? step : 2 * path_reach, grows_on ? step : 2 * path_reach);
}

}  // namespace

std::vector<Interval> blocks_along(std::int64_t length) {
  std::vector<Interval> blocks;
  for (std::int64_t first = 0; blocks.empty() || blocks.back().end < length; first += block_stride)
    blocks.push_back({first, std::min(first + block_stride + block_overlap, length)});
  return blocks;
}

std::vector<Location> locate(const WindowAligner& aligner, std::vector<Window> windows,
                             Growth growth) {
  std::vector<Location> locations(windows.size());
  std::vector<std::optional<double>> scores(windows.size());
  std::vector<std::size_t> open(windows.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    const std::vector<align::StrandHit> paths = aligner.best_paths(windows);
    std::size_t kept = 0;
    for (std::size_t nth = 0; nth < paths.size(); ++nth) {
      const std::size_t own = open[nth];
      // Among equal copies, it could wander on and on.
      if (scores[own] && !(paths[nth].score > *scores[own])) continue;
      scores[own] = paths[nth].score;
      locations[own].window = around(windows[nth], paths[nth], hit_margin, hit_margin);
      const auto larger = grown(windows[nth], paths[nth]);
      if (!larger) continue;
      if (growth == Growth::within_a_matrix && !WindowAligner::fits_a_matrix(*larger)) {
        locations[own].beyond = larger;
        continue;
      }
      windows[kept] = *larger;
      open[kept++] = own;
    }
    windows.resize(kept);
    open.resize(kept);
  }
  return locations;
}

}  // namespace softsw::search_detail
