#pragma once

#include "base/launch.hpp"
#include "sweep/around_diagonals.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// The driver of the tiled sweeps: a sequential loop over anti-diagonals of tiles, with one
/// parallel_for over the batch inside. The sweep makes the launch for a diagonal.
template <class Data, class Sweep>
void run_wavefront(const Data& data, const Sweep& sweep, const AroundDiagonals& around) {
  static const std::string label =
      Data::pass == Pass::forward ? "softsw::forward::tiles" : "softsw::backward::tiles";
  const Tiling& tiling = data.pairs.tiling;
  for (std::int64_t nth = 0; nth < tiling.diagonals(); ++nth) {
    const std::int64_t index = data.pairs.template diagonal_in<Data::pass>(nth);
    around.before(index);
    sweep.launch_on(tiling.diagonal(index), label);
    around.after(index);
  }
}

}  // namespace softsw::detail
