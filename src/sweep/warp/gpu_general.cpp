#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template <class Data>
struct GpuSweep {
  const Gpu& instance;
  const Data& data;
  const GpuWarps& warps;

  void launch_on(const Diagonal& diagonal, const std::string& label) const {
    DiagonalLaunches<Data> launches{instance, data, warps, diagonal, label};
    for (const Kernel& kernel : warps.kernels) {
      if (kernel.executor != Executor::warp) continue;
      if (Data::pass == Pass::forward && skips_forward_pass(data) &&
          kernel.number != NumberType::max_plus)
        continue;
      // Only a kernel can read a temperature that is on the device.
      if (data.how.temperature.has_data() ? !kernel.could_suit(Data::pass, data.how)
                                          : !kernel.suits(Data::pass, data.how))
        continue;
      queue_if_special(kernel, launches);
      queue_if_in_teams(kernel, launches);
      queue_if_of_other_models(kernel, launches);
      queue_if<KernelFile::general>(kernel, launches);
    }
  }
};

template <class ExecutionSpace, class Data>
void sweep_with_gpu_warps(const ExecutionSpace& instance, const Data& data, const GpuWarps& warps,
                          const AroundDiagonals& around) {
  run_wavefront(data, GpuSweep<Data>{instance, data, warps}, around);
}

template void sweep_with_gpu_warps(const Gpu&, const ForwardData&, const GpuWarps&,
                                   const AroundDiagonals&);
template void sweep_with_gpu_warps(const Gpu&, const BackwardData&, const GpuWarps&,
                                   const AroundDiagonals&);

WarpScratch scratch_of_gpu_warp(const Kernel& kernel, int states, TileSize tile) {
  return scratch_of_warp<true>(kernel, states, tile);
}

}  // namespace softsw::detail
