#include "app/call/openblas.hpp"

#include "base/text.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <mutex>
#include <string>
#include <vector>

namespace {

bool has_program_begun = false;

/// It runs after the shared libraries have been initialised.
__attribute__((constructor)) void note_beginning() { has_program_begun = true; }

template <class Function>
Function* from_openblas(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

/// Takes the place of OpenBLAS's own, which maps 128 MB a core as the library loads, and under
/// `ulimit -v` never returns. OpenBLAS calls it again when it first wants threads.
extern "C" int blas_thread_init() {
  return has_program_begun ? from_openblas<int()>("blas_thread_init")() : 0;
}

namespace softsw::jobs {

void reserve_blas_buffers(int threads) {
  static std::mutex turn;
  static int reserved = 0;
  const std::lock_guard lock(turn);
  auto* take = from_openblas<void*(int)>("blas_memory_alloc");
  auto* give_back = from_openblas<void(void*)>("blas_memory_free");
  if (threads <= reserved || take == nullptr || give_back == nullptr) return;

  const std::size_t bytes = std::size_t(threads - reserved) * (129 << 20);
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) {
    refuse("OpenBLAS maps 128 MB for each of ", threads,
           " threads, and the limit on this process's memory has no room for that: raise it, "
           "or use fewer threads");
  }
  munmap(room, bytes);
  std::vector<void*> buffers(threads);
  for (void*& buffer : buffers) buffer = take(0);
  for (void* buffer : buffers) give_back(buffer);  // It keeps them mapped.
  reserved = threads;
}

}  // namespace softsw::jobs
