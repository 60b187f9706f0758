#pragma once

#include "base/launch.hpp"
#include "sweep/around_diagonals.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// The driver of the tiled sweeps: a sequential loop over anti-diagonals of tiles, with one
/// parallel_for over the batch inside. The sweep supplies its kernel for a diagonal.
template <class Data, class Sweep>
void run_wavefront(const Data& data, const Sweep& sweep, const AroundDiagonals& around) {
  static const std::string label =
      std::string(Data::pass == Pass::forward ? "softsw::forward::" : "softsw::backward::") +
      Sweep::name;
  const Tiling& tiling = data.pairs.tiling;
  for (std::int64_t nth = 0; nth < tiling.diagonals(); ++nth) {
    const std::int64_t index = data.pairs.template diagonal_in<Data::pass>(nth);
    around.before(index);
    sweep.on(tiling.diagonal(index),
             [](const auto& policy, const auto& kernel) { launch(label, policy, kernel); });
    around.after(index);
  }
}

}  // namespace softsw::detail
