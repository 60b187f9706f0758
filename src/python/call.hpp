#pragma once

// One call of the library on a framework's arrays. It is free of Kokkos, Python and XLA.

#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace softsw::python {

/// Missing axes come first, with extent 1. Strides count elements.
struct Array {
  void* data = nullptr;
  Shape extents;
  Shape strides;
};

/// One array for each input of the model. An output that is empty is skipped.
struct Quantities {
  Array scores;
  Array open;
  /// For affine gaps.
  std::optional<Array> extend;
  Array temperature;
};

struct Device {
  /// -1 for the CPU.
  int id = -1;
  std::uintptr_t stream = 0;

  [[nodiscard]] bool is_gpu() const { return id >= 0; }
};

struct Call {
  bool is_double = false;
  Device device;
  Options options;
  Quantities inputs;
  Lengths lengths;
  /// In place of those: integers of pairs x 2, on the call's device.
  std::optional<Array> stored_lengths;
  bool lengths_have_64_bits = false;
  /// Makes it the Hessian's product.
  std::optional<Quantities> direction;
  Array weights;
  Array score;
  Quantities gradients;
};

/// Reads "name=value" pairs, with a comma after each. A preset must come first.
Options parse_options(std::string_view text);
Decoder parse_decoder(std::string_view name);

// Any thread may call these. On a GPU, `run` only queues the work.

void run(const Call& call);
std::vector<Alignment> decode(const Call& call, const Decoding& decoding, std::int64_t count);
void check_not_captured(const Device& device);
/// Waits for the device's stream.
void copy_to_host(void* to, const void* from, std::size_t bytes, const Device& device);

bool has_cuda();
/// Ends Kokkos. Later calls are refused.
void shut_down();

}  // namespace softsw::python
