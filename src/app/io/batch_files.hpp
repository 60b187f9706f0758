#pragma once

#include "app/io/host_batch.hpp"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace softsw::io {

using AnyBatch = std::variant<HostBatch<float>, HostBatch<double>>;

/// The shapes that arrays have in their files.
struct BatchExtents {
  std::vector<std::int64_t> scores;
  std::vector<std::int64_t> queries = {};
  std::vector<std::int64_t> targets = {};
};

/// Reads score matrices, and their lengths if given, from .npy files. float64 is kept, and all else
/// becomes float. Any fault, NaN or +inf within the lengths too, is an Error that names its file.
/// `extents`, if given, gets the shape that the file has.
AnyBatch read_batch(const std::string& scores_path, const std::optional<std::string>& lengths_path,
                    BatchExtents* extents = nullptr);

/// The same for embeddings: float64 is kept if either file has it. `extents` gets the shape of
/// their scores, which has no axis for the pairs if neither file has.
AnyBatch read_embeddings(const std::string& queries_path, const std::string& targets_path,
                         const std::optional<std::string>& lengths_path, BatchExtents* extents);

/// Reads an array that broadcasts to the batch. Within the lengths it must be finite, or -inf if
/// that is allowed. `what` names one value in an Error, and `extents` gets the file's shape.
template <class Real>
HostArray<Real> read_broadcast(const std::string& path, const std::string& what,
                               const HostBatch<Real>& batch, bool takes_masks,
                               std::vector<std::int64_t>& extents);

/// Reads one finite number a pair.
template <class Real>
std::vector<Real> read_weights(const std::string& path, std::int64_t pairs);

}  // namespace softsw::io
