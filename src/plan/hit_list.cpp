#include "plan/hit_list.hpp"

#include "model/cigar.hpp"

#include <algorithm>

namespace softsw::detail {
namespace {

/// How far a rival of a hit may reach beyond its ends, and stray from its diagonals.
constexpr std::int64_t end_margin = 32;
constexpr std::int64_t side_margin = 128;

}  // namespace

bool HitList::add(const Hit& hit) {
  const auto before = std::ptrdiff_t(taken.size());
  for_each_step(hit, [&](char step, std::int64_t row, std::int64_t column) {
    if (step == 'M') taken.push_back({row, column, std::int64_t(hits.size())});
  });
  std::inplace_merge(taken.begin(), taken.begin() + before, taken.end());
  const bool has_matches = std::ptrdiff_t(taken.size()) > before;
  if (has_matches || hits.empty()) hits.push_back(hit);
  return has_matches;
}

Window::Window(const Hit& hit, const Rules& rules, const PairLengths& whole) {
  const Alignment path = without_free_gaps(hit, rules);
  const Band allowed = rules.band.around(whole);
  origin = {bigger<std::int64_t>(path.row_begin - end_margin, 0),
            bigger<std::int64_t>(path.column_begin - end_margin, 0)};
  PairLengths end{smaller(path.row_end + end_margin, whole.rows),
                  smaller(path.column_end + end_margin, whole.columns)};
  // A band holds both corners.
  origin = {bigger(origin.rows, origin.columns - allowed.highest),
            bigger(origin.columns, origin.rows + allowed.lowest)};
  end = {smaller(end.rows, end.columns - allowed.lowest),
         smaller(end.columns, end.rows + allowed.highest)};
  lengths = {end.rows - origin.rows, end.columns - origin.columns};

  const Band near = band_of(path).widened(side_margin);
  const std::int64_t first = origin.columns - origin.rows;
  const std::int64_t last = end.columns - end.rows;
  band = {bigger(near.lowest, allowed.lowest) - smaller(first, last),
          smaller(near.highest, allowed.highest) - bigger(first, last)};
}

bool Window::meets(const HitList& list, std::int64_t hits) const {
  return std::any_of(list.hits.begin(), list.hits.begin() + hits, [&](const Hit& hit) {
    return hit.column_end > origin.columns && hit.column_begin < origin.columns + lengths.columns &&
           hit.row_end > origin.rows && hit.row_begin < origin.rows + lengths.rows;
  });
}

}  // namespace softsw::detail
