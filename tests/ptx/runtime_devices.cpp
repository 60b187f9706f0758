// libcudart: devices, errors, streams and events.

#include "fault.hpp"
#include "k80.hpp"
#include "program.hpp"
#include "runtime.hpp"

#include <cstdlib>

using ptx::event_of;
using ptx::in_turn;
using ptx::Stream;
using ptx::stream_of;
namespace k80 = ptx::k80;

namespace {

cudaFuncCache cache_preference = cudaFuncCachePreferNone;

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return in_turn([&] { *count = k80::gpus; });
}

cudaError_t cudaGetDevice(int* device) {
  return in_turn([&] { *device = ptx::current_device; });
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= k80::gpus) return ptx::last_error = cudaErrorInvalidDevice;
  return in_turn([&] { ptx::current_device = device; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int /*device*/) {
  return in_turn([&card = *prop] {
    card = {};
    std::strcpy(card.name, "PTX interpreter");  // NOLINT(clang-analyzer-security.*)
    const char* shown = std::getenv("SOFTSW_PTX_CARD");
    const int capability = shown != nullptr ? std::atoi(shown) : ptx::architecture();
    card.major = capability / 10;
    card.minor = capability % 10;
    card.warpSize = ptx::warp_size;
    card.multiProcessorCount = k80::multiprocessors;
    card.totalGlobalMem = k80::memory_bytes;
    card.unifiedAddressing = 1;
    card.maxThreadsPerBlock = card.maxThreadsDim[0] = card.maxThreadsDim[1] = k80::threads;
    card.maxThreadsDim[2] = k80::threads_in_z;
    card.maxGridSize[0] = k80::blocks_in_x;
    card.maxGridSize[1] = card.maxGridSize[2] = k80::blocks_in_y_or_z;
    card.regsPerBlock = k80::registers;
    card.sharedMemPerBlock = card.sharedMemPerBlockOptin = k80::shared_bytes;
    card.regsPerMultiprocessor = 2 * k80::registers;
    card.maxThreadsPerMultiProcessor = 2 * k80::threads;
    card.sharedMemPerMultiprocessor = 112 << 10;
    card.maxBlocksPerMultiProcessor = 16;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cacheConfig) {
  return in_turn([&] { cache_preference = cacheConfig; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* pCacheConfig) {
  return in_turn([&] { *pCacheConfig = cache_preference; });
}

cudaError_t cudaFuncSetCacheConfig(const void* /*func*/, cudaFuncCache /*preference*/) {
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  return in_turn([] { Stream::wait_for_all(ptx::current_device); });
}

cudaError_t cudaGetLastError() { return std::exchange(ptx::last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorMemoryAllocation) return "out of memory";
  if (error == cudaErrorInvalidDevice) return "invalid device ordinal";
  return error == cudaErrorInvalidResourceHandle ? "invalid resource handle" : "no error";
}

const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  const auto kind =
      flags == cudaStreamNonBlocking ? Stream::Kind::non_blocking : Stream::Kind::blocking;
  return in_turn(
      [&] { *pStream = reinterpret_cast<cudaStream_t>(&Stream::make(ptx::current_device, kind)); });
}

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }

/// For the default stream, that includes the blocking ones.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return in_turn([&] {
    if (stream_of(stream).capture) ptx::fault("a wait for a stream during its capture");
    stream_of(stream).queue([] {});
    stream_of(stream).mark().wait();
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return in_turn([&] { stream_of(stream).queue([=] { fn(userData); }); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return in_turn([&] { *event = reinterpret_cast<cudaEvent_t>(new ptx::Event); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return cudaEventCreate(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return in_turn([&] { delete &event_of(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return in_turn([&] {
    Stream& own = stream_of(stream);
    event_of(event) = {own.mark(), own.capture, own.tails};
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return in_turn([&] {
    if (event_of(event).capture) ptx::fault("a wait for an event of a capture");
    if (const auto& mark = event_of(event).mark) mark->wait();
  });
}

/// An event of a capture draws the stream into that.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return in_turn([&] {
    Stream& own = stream_of(stream);
    const auto& [mark, capture, tails] = event_of(event);
    if (own.capture && own.capture != capture) ptx::fault("a capture waits for work outside it");
    own.capture = capture;
    own.tails.insert(own.tails.end(), tails.begin(), tails.end());
    if (!capture && mark) own.queue([] {}, {*mark});
  });
}
