#pragma once

#include "io/host_batch.hpp"

#include <softsw/error.hpp>

#include <new>
#include <optional>
#include <string>
#include <variant>

namespace softsw::io {

using AnyBatch = std::variant<HostBatch<float>, HostBatch<double>>;

/// Reads score matrices, and their lengths if given, from .npy files. float64 is kept, and all else
/// becomes float. Any fault, NaN or +inf within the lengths too, is an Error that names its file.
AnyBatch read_batch(const std::string& scores_path, const std::optional<std::string>& lengths_path);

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
