#pragma once

#include "io/host_batch.hpp"

#include <softsw/error.hpp>

#include <new>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace softsw::io {

using AnyBatch = std::variant<HostBatch<float>, HostBatch<double>>;

/// Reads score matrices, and their lengths if given, from .npy files. float64 is kept, and all else
/// becomes float. Any fault, NaN or +inf within the lengths too, is an Error that names its file.
/// `extents`, if given, gets the shape that the file has.
AnyBatch read_batch(const std::string& scores_path, const std::optional<std::string>& lengths_path,
                    std::vector<std::int64_t>* extents = nullptr);

/// Reads an array that broadcasts to the batch. Within the lengths it must be finite, or -inf if
/// that is allowed. `what` names one value in an Error, and `extents` gets the file's shape.
template <class Real>
HostArray<Real> read_broadcast(const std::string& path, const std::string& what,
                               const HostBatch<Real>& batch, bool takes_masks,
                               std::vector<std::int64_t>& extents);

/// Reads one finite number a pair.
template <class Real>
std::vector<Real> read_weights(const std::string& path, std::int64_t pairs);

/// Runs `work`, and puts `path` in front of any refusal.
template <class Work>
auto about_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(path + ": there is not enough memory for it");
  }
}

}  // namespace softsw::io
