#pragma once

// The one way from the applications and Python into Plan. It is free of Kokkos and of templates, so
// that they compile quickly.

#include <softsw/hits.hpp>
#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace softsw::jobs {

/// It borrows. Missing axes come first, with extent 1, and strides count elements. An output that
/// is empty is skipped.
struct Array {
  void* data = nullptr;
  Shape extents = {};
  Shape strides = {};

  static Array dense(const void* data, const Shape& extents) {
    return {const_cast<void*>(data), extents, {extents.rows * extents.columns, extents.columns, 1}};
  }
  [[nodiscard]] std::int64_t size() const { return extents.pairs * extents.rows * extents.columns; }
};

/// One array for each input of the model.
struct Quantities {
  /// For sequences, their table.
  Array scores = {};
  Array open = {};
  /// For affine gaps.
  std::optional<Array> extend = {};
  Array temperature = {};
};

struct Call {
  bool is_double = false;
  /// Empty for the default.
  std::string backend = {};
  /// On a GPU: the stream in which the arrays are ready. Without one they are dense and on the
  /// host, and are copied there and back.
  std::optional<std::uintptr_t> stream = {};
  Options options = {};
  Capacity capacity = {};

  Quantities inputs = {};
  Lengths lengths = {};
  /// In place of those: integers of pairs x 2, beside the scores.
  std::optional<Array> stored_lengths = {};
  bool lengths_have_64_bits = false;
  // If the capacity has letters.
  Array codes = {};
  HostList<std::int64_t> offsets = {};
  HostList<PairIndex> pairs = {};
  // If it has features.
  Array queries = {};
  Array targets = {};
  Array weights = {};
  /// Makes it the Hessian's product.
  std::optional<Quantities> direction = {};

  Array score = {};
  /// By each input. For any source, `scores` is the posterior.
  Quantities gradients = {};
  Array d_table = {};
  Array d_queries = {};
  Array d_targets = {};
  /// Pairs x rows: the posterior at these columns, or in a decoding at the paths' matches.
  Array probed = {};
  Array probed_columns = {};

  /// Makes it a decoding, which can also give the score, the posterior and `probed`.
  std::optional<Decoding> decoding = {};
  std::int64_t paths_per_pair = 1;

  /// What it needs of a plan.
  [[nodiscard]] Operations operations() const;
};

std::size_t workspace_bytes(const Call& call);

/// Owns a plan for one back end and precision.
class Caller {
 public:
  static std::unique_ptr<Caller> make(const Call& call);
  virtual ~Caller() = default;

  /// Whether a call has the settings of the first. It must also be within that one's capacity.
  [[nodiscard]] virtual bool serves(const Call& call) const = 0;
  /// The call's arrays must outlive its runs.
  virtual void take(const Call& call) = 0;
  /// On a GPU, it only queues the work.
  virtual void run() = 0;
  virtual void wait() const = 0;
  /// Waits, brings outputs back to the host, and returns any alignments.
  virtual std::vector<Alignment> finish() = 0;
  /// Those of the call's inputs. It waits.
  [[nodiscard]] virtual std::vector<Hit> find_hits(const HitLimits& limits) const = 0;
};

}  // namespace softsw::jobs
