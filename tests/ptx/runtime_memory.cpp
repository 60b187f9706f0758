// libcudart: allocations and copies.

#include "k80.hpp"
#include "program.hpp"
#include "runtime.hpp"

using ptx::bytes_at;
using ptx::in_turn;
using ptx::Region;
using ptx::stream_of;

namespace {

void* pointer_to(std::uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

cudaError_t allocate(void** pointer, std::size_t bytes, int device) {
  in_turn([&] {
    ptx::check_may_allocate();
    *pointer = pointer_to(ptx::allocate(bytes, device));
  });
  return *pointer != nullptr ? cudaSuccess : ptx::last_error = cudaErrorMemoryAllocation;
}

}  // namespace

cudaError_t cudaMalloc(void** devPtr, std::size_t size) {
  return allocate(devPtr, size, ptx::current_device);
}

cudaError_t cudaMallocHost(void** ptr, std::size_t size) {
  return allocate(ptr, size, Region::on_host);
}

cudaError_t cudaHostAlloc(void** pHost, std::size_t size, unsigned /*flags*/) {
  return cudaMallocHost(pHost, size);
}

cudaError_t cudaFree(void* devPtr) {
  return in_turn([&] {
    ptx::check_may_allocate();
    for (ptx::Stream& stream : ptx::Stream::all()) stream.mark().wait();
    if (devPtr != nullptr) ptx::release(reinterpret_cast<std::uintptr_t>(devPtr));
  });
}

cudaError_t cudaFreeHost(void* ptr) { return cudaFree(ptr); }

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = ptx::k80::memory_bytes;
  return in_turn([&] { *free = *total - ptx::allocated_bytes(); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return in_turn([&] {
    *attributes = {};
    const Region* region = ptx::find_region(reinterpret_cast<std::uintptr_t>(ptr), 0);
    if (region == nullptr) return;
    const bool is_pinned = region->device == Region::on_host;
    attributes->type = is_pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    attributes->device = is_pinned ? 0 : region->device;
  });
}

/// CUDA may read pageable memory before it returns, but does not promise to.
cudaError_t cudaMemcpyAsync(void* dst, const void* src, std::size_t count, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return in_turn([&] {
    stream_of(stream).queue([=] {
      if (count > 0) std::memmove(bytes_at(dst, count), bytes_at(src, count), count);
    });
  });
}

cudaError_t cudaMemcpy(void* dst, const void* src, std::size_t count, cudaMemcpyKind kind) {
  cudaMemcpyAsync(dst, src, count, kind, nullptr);
  return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, std::size_t count,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return in_turn([&] {
    cudaMemcpyAsync(pointer_to(ptx::address_of(symbol) + offset), src, count, kind, stream);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, std::size_t count,
                               std::size_t offset, cudaMemcpyKind kind) {
  cudaMemcpyToSymbolAsync(symbol, src, count, offset, kind, nullptr);
  return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, std::size_t count, cudaStream_t stream) {
  return in_turn([&] {
    stream_of(stream).queue([=] { std::memset(bytes_at(devPtr, count), value, count); });
  });
}

cudaError_t cudaMemset(void* devPtr, int value, std::size_t count) {
  return cudaMemsetAsync(devPtr, value, count, nullptr);
}
