#include "sweep/strip/bundles.hpp"

#include <algorithm>
#include <tuple>

namespace softsw::detail {
namespace {

/// With fewer, a GPU's tiles would be quicker.
constexpr std::int64_t fewest_blocks = 64;

std::int64_t strips_of(const Span& query) { return divide_up(query.length, gpu_strip_size); }

/// A bundle ends once its idle lanes are few, or else `is_one_panel`. Returns their number.
std::int64_t lay_queries(Span* queries, std::int64_t count, bool is_one_panel, Span* bundles) {
  constexpr int strips_for_each_idle = 16;
  std::int64_t made = 0;
  for (std::int64_t first = 0, end = 0; first < count; first = end) {
    std::int64_t strips = 0;
    const auto goes_on = [&] {
      if (is_one_panel) return strips + strips_of(queries[end]) <= gpu_warp_width;
      const std::int64_t idle = divide_up(strips, gpu_warp_width) * gpu_warp_width - strips;
      return strips_of(queries[end]) <= idle || idle * strips_for_each_idle > strips;
    };
    do {
      queries[end].key = strips;
      strips += strips_of(queries[end++]);
    } while (end < count && goes_on());
    bundles[made++] = {first, end - first, divide_up(strips, gpu_warp_width)};
  }
  return made;
}

}  // namespace

Bundles bundled(Span* list, std::int64_t queries, std::int64_t targets, std::int64_t link_room) {
  Span* const sorted = list + queries;
  Span* const bundles = sorted + targets;
  std::sort(sorted, bundles, [](const Span& a, const Span& b) {
    return std::tie(b.length, a.place) < std::tie(a.length, b.place);
  });
  Bundles laid{queries, targets, lay_queries(list, queries, false, bundles)};
  const auto block_links = [&](std::int64_t first) {
    return block_warps * Bundles::links_for(sorted[first].length);
  };
  const auto fits = [&] {
    return block_links(laid.skipped) * smaller(laid.items(), fewest_blocks) <= link_room;
  };
  const bool are_short =
      std::all_of(list, sorted, [](const Span& each) { return strips_of(each) <= gpu_warp_width; });
  if (are_short && !fits()) laid.count = lay_queries(list, queries, true, bundles);
  if (std::all_of(bundles, bundles + laid.count,
                  [](const Span& each) { return each.place <= 1; })) {
    laid.blocks = laid.items();
    return laid;
  }

  while (laid.skipped < targets && !fits()) ++laid.skipped;
  std::int64_t before = 0;
  for (std::int64_t first = laid.skipped; first < targets; first += block_warps) {
    sorted[first].key = before;
    const auto left = bigger<std::int64_t>(link_room - before * laid.count, 0);
    laid.blocks += smaller(laid.count, left / block_links(first));
    before += block_links(first);
  }
  return laid;
}

std::int64_t link_room_for(std::int64_t pairs, std::int64_t longest_target) {
  constexpr std::size_t most = (256 << 20) / sizeof(StoredLink);
  const auto warps = double(pairs + block_warps * smaller(pairs, fewest_blocks));
  return std::int64_t(smaller(warps * double(Bundles::links_for(longest_target)), double{most}));
}

}  // namespace softsw::detail
