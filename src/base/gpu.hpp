#pragma once

// What a call owes to a GPU beyond its launches. On the host back ends, all of this does nothing.

#include "base/backends.hpp"
#include "base/text.hpp"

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

/// Whether its stream is being captured into a graph, so that its work is recorded and not done.
template <class ExecutionSpace>
bool is_captured(const ExecutionSpace& /*instance*/) {
  return false;
}

/// For what allocates or waits.
template <class ExecutionSpace>
void check_not_captured(const ExecutionSpace& instance, const char* what) {
  if (is_captured(instance))
    refuse("the stream is being captured into a graph: ", what, " outside the capture");
}

/// Kokkos does not look at whether CUDA has accepted a launch.
template <class ExecutionSpace>
void check_launched(const std::string& /*label*/) {}

/// Refuses memory of a GPU other than the current one.
template <class MemorySpace>
void check_reachable(const char* /*name*/, const void* /*data*/) {}

// HIP's runtime is CUDA's under another prefix.
#if defined(KOKKOS_ENABLE_CUDA)
#define SOFTSW_GPU_RUNTIME "CUDA"
#define SOFTSW_GPU(name) cuda##name
#define SOFTSW_OF_GPU(instance, name) (instance).cuda_##name()
#elif defined(SOFTSW_ENABLE_HIP)
#define SOFTSW_GPU_RUNTIME "HIP"
#define SOFTSW_GPU(name) hip##name
#define SOFTSW_OF_GPU(instance, name) (instance).hip_##name()
#endif

#ifdef SOFTSW_GPU_NAME

using Stream = SOFTSW_GPU(Stream_t);

inline void check_gpu(SOFTSW_GPU(Error_t) status, const std::string& what) {
  if (status != SOFTSW_GPU(Success)) refuse(what, " (", SOFTSW_GPU(GetErrorString)(status), ")");
}

template <>
class OnGpuOf<Gpu> {
 public:
  explicit OnGpuOf(const Gpu& instance) : own_(SOFTSW_OF_GPU(instance, device)), earlier_(own_) {
    (void)SOFTSW_GPU(GetDevice)(&earlier_);
    if (earlier_ != own_) (void)SOFTSW_GPU(SetDevice)(own_);
  }
  OnGpuOf(const OnGpuOf&) = delete;
  OnGpuOf& operator=(const OnGpuOf&) = delete;
  ~OnGpuOf() {
    if (earlier_ != own_) (void)SOFTSW_GPU(SetDevice)(earlier_);
  }

 private:
  // Kokkos's launches share state that has no lock, and Kokkos Kernels has one cuBLAS handle. So
  // threads take turns to queue their work, which then runs side by side.
  static inline std::recursive_mutex turn_;
  std::lock_guard<std::recursive_mutex> lock_{turn_};
  int own_;
  int earlier_;
};

template <>
inline bool is_captured(const Stream& instance) {
  if (instance == nullptr) return false;  // The default one never is.
  auto status = SOFTSW_GPU(StreamCaptureStatusNone);
  (void)SOFTSW_GPU(StreamIsCapturing)(instance, &status);
  return status != SOFTSW_GPU(StreamCaptureStatusNone);
}

template <>
inline bool is_captured(const Gpu& instance) {
  return is_captured(SOFTSW_OF_GPU(instance, stream));
}

template <>
inline void check_ready(const Gpu& /*instance*/) {
  check_gpu(SOFTSW_GPU(GetLastError)(), SOFTSW_GPU_RUNTIME " has an error from before this call");
}

template <>
inline void check_launched<Gpu>(const std::string& label) {
  if (const auto status = SOFTSW_GPU(GetLastError)(); status != SOFTSW_GPU(Success)) {
    check_gpu(status, "the GPU refused the launch of " + label + ", so the outputs are not valid");
  }
}

#endif

#ifdef KOKKOS_ENABLE_CUDA

template <>
inline void check_reachable<Kokkos::CudaSpace>(const char* name, const void* data) {
  int current = 0;
  cudaPointerAttributes place{};
  if (data == nullptr || cudaGetDevice(&current) != cudaSuccess) return;
  cudaPointerGetAttributes(&place, data);
  if (place.type != cudaMemoryTypeDevice || place.device == current) return;
  refuse("the array ", name, " is on GPU ", place.device, ", and the plan's instance on GPU ",
         current);
}

#endif

}  // namespace softsw::detail
