#pragma once

// What a call owes to a GPU beyond its launches. On the host back ends, all of this does nothing.

#include "base/text.hpp"

#include <Kokkos_Core.hpp>

#include <mutex>
#include <string>

namespace softsw::detail {

/// Makes an instance's GPU the thread's current one for a while. Launches and allocations go to the
/// current GPU, and every new thread starts on GPU 0.
template <class ExecutionSpace>
struct OnGpuOf {
  explicit OnGpuOf(const ExecutionSpace& /*instance*/) {}
};

/// Refuses a GPU that cannot take work now.
template <class ExecutionSpace>
void check_ready(const ExecutionSpace& /*instance*/) {}

/// Kokkos does not look at whether CUDA has accepted a launch.
template <class ExecutionSpace>
void check_launched(const std::string& /*label*/) {}

/// Refuses memory of a GPU other than the current one.
template <class MemorySpace>
void check_reachable(const char* /*name*/, const void* /*data*/) {}

#ifdef KOKKOS_ENABLE_CUDA

inline void check_cuda(cudaError_t status, const std::string& what) {
  if (status != cudaSuccess) refuse(what, " (", cudaGetErrorString(status), ")");
}

template <>
class OnGpuOf<Kokkos::Cuda> {
 public:
  explicit OnGpuOf(const Kokkos::Cuda& instance) : own_(instance.cuda_device()), earlier_(own_) {
    cudaGetDevice(&earlier_);
    if (earlier_ != own_) cudaSetDevice(own_);
  }
  OnGpuOf(const OnGpuOf&) = delete;
  OnGpuOf& operator=(const OnGpuOf&) = delete;
  ~OnGpuOf() {
    if (earlier_ != own_) cudaSetDevice(earlier_);
  }

 private:
  // Kokkos's launches share state that has no lock, and Kokkos Kernels has one cuBLAS handle. So
  // threads take turns to queue their work, which then runs side by side.
  static inline std::recursive_mutex turn_;
  std::lock_guard<std::recursive_mutex> lock_{turn_};
  int own_;
  int earlier_;
};

/// A call sends only the lengths that have changed, so a replay of it could get a later call's.
inline void check_not_captured(cudaStream_t stream) {
  auto status = cudaStreamCaptureStatusNone;
  if (stream != nullptr) cudaStreamIsCapturing(stream, &status);  // The default one never is.
  if (status == cudaStreamCaptureStatusNone) return;
  refuse("the stream is being captured into a CUDA graph: call softsw outside the capture");
}

template <>
inline void check_ready(const Kokkos::Cuda& instance) {
  check_cuda(cudaGetLastError(), "CUDA has an error from before this call");
  check_not_captured(instance.cuda_stream());
}

template <>
inline void check_launched<Kokkos::Cuda>(const std::string& label) {
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    check_cuda(status, "the GPU refused the launch of " + label + ", so the outputs are not valid");
  }
}

template <>
inline void check_reachable<Kokkos::CudaSpace>(const char* name, const void* data) {
  int current = 0;
  cudaPointerAttributes place{};
  if (data == nullptr || cudaGetDevice(&current) != cudaSuccess) return;
  cudaPointerGetAttributes(&place, data);
  if (place.type != cudaMemoryTypeDevice || place.device == current) return;
  refuse("the ", name, " is on GPU ", place.device, ", and the plan's instance on GPU ", current);
}

#endif

}  // namespace softsw::detail
