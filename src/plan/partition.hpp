#pragma once

// The sizes of a choice: its tiles, its pieces and its workers. They change no exact bit.

#include "plan/choice.hpp"

namespace softsw::detail {

inline constexpr int usual_tile_side = 128;
/// For pairs of few rows or columns.
inline constexpr int thin_side = 48;
/// For when memory is short.
inline constexpr int smallest_tile_side = 16;

/// The outline with the best sizes for pairs of these nodes. It exceeds `bytes` only if all do,
/// or if it has teams.
Choice partitioned(const Demand& demand, Choice outline, const PairNodes& nodes, std::size_t bytes);

/// The tile that would be quickest, if one pair of it fits.
TileSize preferred_tile(const Demand& demand, const Choice& outline, const PairNodes& nodes,
                        std::size_t bytes);

/// That the back end holds. On a GPU, each is a block of threads with the registers of its kernel.
std::int64_t warps_at_once(const Demand& demand, const Choice& choice);

std::size_t bytes_of(const Demand& demand, const Choice& choice);
/// With all the workers that one pair can keep busy.
std::size_t bytes_for_one_pair(const Demand& demand, const Choice& outline, TileSize tile);

}  // namespace softsw::detail
