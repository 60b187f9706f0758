#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CPU_WARPS(template, wide)

template <class Data>
bool run_in_warp(const Kernel& kernel, const Data& data, const Tile& tile, const Scratch& scratch) {
  constexpr std::array in_files{
      run_from_file<CpuFile::fast, Data>, run_from_file<CpuFile::block, Data>,
      run_from_file<CpuFile::models, Data>, run_from_file<CpuFile::wide, Data>};
  return in_files.at(int(file_of(kernel.number, kernel.variant)))(kernel, data, tile, scratch);
}

template bool run_in_warp(const Kernel&, const ForwardData&, const Tile&, const Scratch&);
template bool run_in_warp(const Kernel&, const BackwardData&, const Tile&, const Scratch&);

WarpScratch scratch_of_cpu_warp(const Kernel& kernel, int states, TileSize tile) {
  return scratch_of_warp<false>(kernel, states, tile);
}

}  // namespace softsw::detail
