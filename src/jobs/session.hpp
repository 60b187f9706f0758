#pragma once

#include "jobs/names.hpp"

#include <string>
#include <vector>

namespace softsw::jobs {

/// Keeps Kokkos running. It throws an Error, where Kokkos would abort, if a CUDA build finds no
/// GPU.
class Session {
 public:
  /// Processes that share a node take its GPUs in turn, and by default share its cores.
  explicit Session(int local_rank = 0, int local_size = 1);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// The back ends of this build, the default one first.
std::vector<std::string> backend_names();

/// The threads that a back end runs at once.
int backend_threads(const std::string& backend);

std::string version_text();

}  // namespace softsw::jobs
