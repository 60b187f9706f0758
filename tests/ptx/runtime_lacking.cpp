// libcudart: calls that Kokkos links and softsw never makes. Python will not load a module that has
// an undefined symbol.

#include "fault.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SOFTSW_LACKS(call) \
  extern "C" void call() { ptx::fault("it lacks the runtime call " #call); }

SOFTSW_LACKS(cudaCreateChannelDesc)
SOFTSW_LACKS(cudaCreateTextureObject)
SOFTSW_LACKS(cudaMallocManaged)
SOFTSW_LACKS(cudaMemPrefetchAsync)
