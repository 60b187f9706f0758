#pragma once

namespace softsw::python {

/// For XLA's foreign function interface.
struct XlaHandlers {
  void* on_cpu;
  /// It is marked as fit for a command buffer, which is XLA's name for a CUDA graph.
  void* on_gpu;
  /// It starts the GPU before XLA captures anything.
  void* start;
};

XlaHandlers xla_handlers();

}  // namespace softsw::python
