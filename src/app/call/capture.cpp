#include "app/call/capture.hpp"

#include "app/call/caller.hpp"
#include "plan/engine.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

namespace softsw::jobs {

#if defined(KOKKOS_ENABLE_CUDA) && CUDART_VERSION >= 11030

namespace {

using detail::check_gpu;

/// For a while, lets this thread allocate beside a capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

struct GraphWorkspace {
  void* data = nullptr;
  std::size_t bytes = 0;
  unsigned long long capture = 0;
  std::atomic<bool> is_free{true};
};

using Shared = std::shared_ptr<GraphWorkspace>;

/// CUDA calls it on a thread of its own, where no call of CUDA's is allowed.
void CUDART_CB release(void* held) {
  const std::unique_ptr<Shared> workspace(static_cast<Shared*>(held));
  (*workspace)->is_free = true;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check_gpu(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "there is no new stream");
  return stream;
}

class CudaCaptures : public Captures {
 public:
  CudaCaptures() {
    check_gpu(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "there is no new event");
  }

  void run(Call call, std::uintptr_t stream) override {
    auto* theirs = reinterpret_cast<cudaStream_t>(stream);
    // The same launches, which Kokkos would record only by allocating.
    if (call.options.schedule == Schedule::graph) call.options.schedule = Schedule::diagonal;
    const RelaxedCapture relaxed;
    const PlanSettings settings = settings_for(call, call.shape);
    using Engine = detail::Engine<Kokkos::Cuda>;
    Engine engine(instance_, settings, workspace_for(theirs, Engine::workspace_bytes(settings)));
    follow(instance_.cuda_stream(), theirs);
    try {
      engine.run(call);
    } catch (...) {
      follow(theirs, instance_.cuda_stream());
      throw;
    }
    follow(theirs, instance_.cuda_stream());
  }

  void tidy() override {
    const auto is_freed = [](const Shared& each) {
      if (!each->is_free) return false;
      const RelaxedCapture relaxed;
      return cudaFree(each->data) == cudaSuccess;
    };
    workspaces_.erase(std::remove_if(workspaces_.begin(), workspaces_.end(), is_freed),
                      workspaces_.end());
  }

 private:
  void follow(cudaStream_t later, cudaStream_t earlier) const {
    check_gpu(cudaEventRecord(event_, earlier), "a call cannot join the capture");
    check_gpu(cudaStreamWaitEvent(later, event_, 0), "a call cannot join the capture");
  }

  /// The calls of one capture follow each other, and so can share one.
  std::byte* workspace_for(cudaStream_t stream, std::size_t bytes) {
    auto status = cudaStreamCaptureStatusNone;
    decltype(GraphWorkspace::capture) capture = 0;
    cudaGraph_t graph = nullptr;
#if CUDART_VERSION < 12000
    cudaStreamGetCaptureInfo_v2(stream, &status, &capture, &graph);
#else
    cudaStreamGetCaptureInfo(stream, &status, &capture, &graph);
#endif
    if (status != cudaStreamCaptureStatusActive) refuse("the capture of this stream has failed");
    const auto found =
        std::find_if(workspaces_.begin(), workspaces_.end(), [&](const Shared& each) {
          return each->bytes >= bytes && (each->is_free || each->capture == capture);
        });
    const Shared workspace = found != workspaces_.end() ? *found : allocate(bytes);
    if (workspace->is_free.exchange(false)) {
      workspace->capture = capture;
      cudaUserObject_t handle = nullptr;
      check_gpu(cudaUserObjectCreate(&handle, new Shared(workspace), release, 1,
                                     cudaUserObjectNoDestructorSync),
                "a graph cannot hold its workspace");
      check_gpu(cudaGraphRetainUserObject(graph, handle, 1, cudaGraphUserObjectMove),
                "a graph cannot hold its workspace");
    }
    return static_cast<std::byte*>(workspace->data);
  }

  Shared allocate(std::size_t bytes) {
    const auto workspace = std::make_shared<GraphWorkspace>();
    workspace->bytes = bytes;
    if (cudaMalloc(&workspace->data, bytes + 1) != cudaSuccess) {
      cudaGetLastError();
      refuse("not enough memory for a workspace of ", bytes, " bytes");
    }
    return workspaces_.emplace_back(workspace);
  }

  Kokkos::Cuda instance_{new_stream()};
  cudaEvent_t event_ = nullptr;
  std::vector<Shared> workspaces_;
};

}  // namespace

std::unique_ptr<Captures> Captures::make() { return std::make_unique<CudaCaptures>(); }

#else

std::unique_ptr<Captures> Captures::make() { return nullptr; }

#endif

}  // namespace softsw::jobs
