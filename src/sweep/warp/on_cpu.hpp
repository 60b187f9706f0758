#pragma once

// A tile's climb on a CPU. The ladder has three parts, each compiled in a file of its own.

#include "sweep/warp/ladder.hpp"

namespace softsw::detail {

enum class Tier { fast, plain, wide };

/// Tries the rungs of one tier, and returns whether one has done the tile.
template <Tier Which, class Data>
bool climb(const Data& data, const Tile& tile, const Scratch& scratch) {
  bool is_done = false;
  const auto try_rung = [&](auto rung) {
    using Number = typename decltype(rung)::Kind::Number;
    if constexpr (Which == (is_fast<Number>                           ? Tier::fast
                            : is_plain<Number> || is_max_plus<Number> ? Tier::plain
                                                                      : Tier::wide)) {
      if (is_done || !rung.suits(data.how)) return;
      const bool has_room = Which == Tier::wide || rung.scratch({tile.rows, tile.columns}).least <=
                                                       scratch.room_for<std::byte>();
      is_done = has_room && rung.run(data, tile, scratch);
    }
  };
  data.pairs.rules.states == 1 ? Ladder<false, 1>::each_rung(data, try_rung)
                               : Ladder<false, 3>::each_rung(data, try_rung);
  return is_done;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SOFTSW_CLIMB(prefix, tier)                                                \
  prefix bool climb<Tier::tier>(const ForwardData&, const Tile&, const Scratch&); \
  prefix bool climb<Tier::tier>(const BackwardData&, const Tile&, const Scratch&);
// NOLINTEND(bugprone-macro-parentheses)

SOFTSW_CLIMB(extern template, fast)
SOFTSW_CLIMB(extern template, plain)
SOFTSW_CLIMB(extern template, wide)

}  // namespace softsw::detail
