#pragma once

#include "sweep/warp/forward_tile.hpp"

namespace softsw::detail {

/// Computes a tile again from its checkpoints, and calls `consume(nth, table)` for its panels from
/// right to left. The rest of the scratch holds the tables of as many as it can; the others are
/// swept a second time. If the tile needs wider numbers, it returns false before the first panel,
/// or when `consume` does.
template <class Config, class Consume>
SOFTSW_INLINE bool replay_panels(ForwardTile<Config>& forward, Keep keep, const Scratch& for_sweeps,
                                 Scratch for_tables, Consume consume) {
  // A GPU's stores and loads then take whole sectors.
  struct alignas(Config::in_registers ? 128 : sizeof(typename Config::Values)) Block {};
  const Panels<Config>& panels = forward.panels;
  const int count = panels.count();
  const std::int64_t bytes = NodeTable<Config>::bytes(keep, panels[0]);
  int held = count;
  while (held > 1 && held * bytes > for_tables.room_for<Block>() * std::int64_t{sizeof(Block)})
    --held;
  auto* memory =
      reinterpret_cast<std::byte*>(for_tables.take<Block>(divide_up(held * bytes, sizeof(Block))));

  // One loop, so that a GPU's kernel has the sweep's code once.
  for (int turn = 0; turn < 2 * count; ++turn) {
    const bool returns = turn >= count;
    const int nth = returns ? 2 * count - 1 - turn : turn;
    const bool stays = nth >= count - held;
    // On a GPU, a kernel that always stores is the shorter.
    const NodeTable<Config> table(memory + (stays ? count - 1 - nth : 0) * bytes,
                                  stays || returns || Config::in_registers ? keep : Keep::nothing,
                                  panels[nth]);
    if ((!returns || !stays) && !forward.sweep(nth, table, for_sweeps, returns)) return false;
    if (returns && !consume(nth, table)) return false;
  }
  return true;
}

/// In a team, each warp holds the table of its own panel.
template <class Config>
SOFTSW_INLINE NodeTable<Config> table_in_team(const Panels<Config>& panels, int nth, Keep keep,
                                              Scratch for_tables) {
  struct alignas(128) Block {};
  auto* memory = reinterpret_cast<std::byte*>(for_tables.take<Block>(0));
  return {memory + nth * NodeTable<Config>::bytes(keep, panels[0]), keep, panels[nth]};
}

/// The bytes of tables that a replay needs at least, or can use.
template <class Config>
std::int64_t table_bytes(const Panels<Config>& panels, Keep keep, bool holds_all) {
  return NodeTable<Config>::bytes(keep, panels[0]) * (holds_all ? panels.count() : 1) + 512;
}

}  // namespace softsw::detail
