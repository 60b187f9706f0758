// libcudart: the capture of streams into a graph, and what a graph holds on to.

#include "fault.hpp"
#include "runtime.hpp"

using ptx::in_turn;
using ptx::stream_of;

namespace {

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

std::shared_ptr<void>& object_of(cudaUserObject_t handle) {
  return *reinterpret_cast<std::shared_ptr<void>*>(handle);
}

}  // namespace

void ptx::check_may_allocate() {
  for (const Stream& stream : Stream::all()) {
    if (stream.capture && stream.capture->is_strict && thread_mode != cudaStreamCaptureModeRelaxed)
      fault("an allocation or a release during a capture");
  }
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, thread_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return in_turn([&] {
    static std::uint64_t captures = 0;
    ptx::Stream& own = stream_of(stream);
    own.capture = std::make_shared<ptx::Capture>(
        ptx::Capture{++captures, &own, mode != cudaStreamCaptureModeRelaxed});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return in_turn([&] {
    const auto capture = stream_of(stream).capture;
    if (!capture || capture->origin != &stream_of(stream))
      ptx::fault("a capture ends in a stream where it did not begin");
    std::set<const ptx::Graph::Node*> joined;
    for (const auto* tail : stream_of(stream).tails)
      ptx::Graph::visit_up_to(*tail, joined, [](const auto& /*node*/) {});
    if (joined.size() != (*capture->graph)->nodes.size())
      ptx::fault("a capture ends with work that has not joined its first stream");
    for (ptx::Stream& each : ptx::Stream::all()) {
      if (each.capture != capture) continue;
      each.capture.reset();
      each.tails.clear();
    }
    *pGraph = reinterpret_cast<cudaGraph_t>(capture->graph);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return cudaStreamGetCaptureInfo_v2(stream, pCaptureStatus);
}

// NOLINTNEXTLINE(readability-identifier-naming)
cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream,
                                        cudaStreamCaptureStatus* captureStatus_out,
                                        unsigned long long* id_out, cudaGraph_t* graph_out,
                                        const cudaGraphNode_t** /*tails*/, std::size_t* /*count*/) {
  return in_turn([&] {
    const auto& capture = stream_of(stream).capture;
    *captureStatus_out = capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    if (capture && id_out != nullptr) *id_out = capture->id;
    if (capture && graph_out != nullptr) *graph_out = reinterpret_cast<cudaGraph_t>(capture->graph);
  });
}

// An object has one reference, which a graph takes over.

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object_out, void* ptr, cudaHostFn_t destroy,
                                 unsigned /*references*/, unsigned /*flags*/) {
  *object_out = reinterpret_cast<cudaUserObject_t>(new std::shared_ptr<void>(ptr, destroy));
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  if (count != 1 || flags != cudaGraphUserObjectMove) ptx::fault("it lacks shared user objects");
  return in_turn([&] {
    ptx::graph_of(graph)->held.push_back(object_of(object));
    delete &object_of(object);
  });
}
