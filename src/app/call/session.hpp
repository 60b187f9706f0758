#pragma once

#include "model/names.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw::jobs {

/// That a user may ask for.
inline constexpr int most_threads = 512;

/// The processes of one job that share a node.
struct Neighbours {
  int rank = 0;
  int count = 1;
  /// How many of them may run on the same cores as this one.
  int on_same_cores = 1;
};

/// Keeps Kokkos running. It leaves the GPUs alone until one is asked for.
class Session {
 public:
  /// With no back end named, it starts the default one, and with no threads it takes its share of
  /// the job's cores. Neighbours take their node's GPUs in turn.
  explicit Session(const std::string& backend = {}, int threads = 0,
                   const Neighbours& neighbours = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Call it once at most. It throws an Error, where Kokkos would abort, if there is no GPU or the
  /// build is for another.
  void start_gpu(int nth);

 private:
  bool has_gpu_ = false;
};

/// Whether Kokkos is running, whoever started it.
bool is_started();
/// The GPU that a running Kokkos uses, in a build for one.
std::optional<int> started_gpu();
/// Old Kokkos runs OpenMP only on the thread that started it.
bool runs_on_this_thread(const std::string& backend);

/// The back ends of this build, the default one first.
std::vector<std::string> backend_names();

/// With no name, for the default back end.
inline bool is_gpu(const std::string& backend) {
  const std::string name = backend.empty() ? backend_names().front() : backend;
  return name == "cuda" || name == "hip";
}

/// The threads that a back end runs at once.
int backend_threads(const std::string& backend);

/// The back end itself, or for a GPU the first that runs on the host.
std::string host_backend_for(const std::string& backend);

/// Calls `work(0)` to `work(count - 1)` on the threads of a host back end. They must not throw.
void on_host_threads(const std::string& backend, int count, const std::function<void(int)>& work);

/// Calls `work(0)` to `work(count - 1)` on the host's threads, for any back end. It throws what one
/// of them has thrown.
void each_on_host(const std::string& backend, std::size_t count,
                  const std::function<void(std::size_t)>& work);

/// A GPU's own name, or that of a host back end.
std::string hardware_name(const std::string& backend);

// For a program that shares its GPU with softsw. All but the first are for the thread's current
// GPU.

/// Makes it this thread's.
void select_gpu(int nth);
/// Kokkos sets the whole GPU's preference of cache for each instance, though each of its kernels
/// has its own. This puts back the one from before `work`.
void as_guest(const std::function<void()>& work);
bool is_captured(std::uintptr_t stream);
std::string version_text();

}  // namespace softsw::jobs
