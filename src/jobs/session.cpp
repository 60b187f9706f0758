#include "jobs/session.hpp"

#include "wavefront/backends.hpp"

#include <softsw/error.hpp>
#include <softsw/version.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace softsw::jobs {

Session::Session([[maybe_unused]] int local_rank, [[maybe_unused]] int local_size) {
  // The one way to pass a setting that every Kokkos release has.
  std::vector<std::string> words{"softsw", "--kokkos-disable-warnings"};
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    throw Error(std::string("no usable GPU (") + cudaGetErrorString(status) +
                "). A CUDA build needs one to start, even for a host back end: use the CPU build");
  }
  if (local_size > 1 || local_rank > 0)
    words.push_back("--kokkos-device-id=" + std::to_string(local_rank % devices));
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (local_size > 1 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    const int share = int(sysconf(_SC_NPROCESSORS_ONLN)) / local_size;
    omp_set_num_threads(std::clamp(share, 1, omp_get_max_threads()));
  }
#endif
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  int count = int(words.size());
  Kokkos::initialize(count, arguments.data());
}

Session::~Session() { Kokkos::finalize(); }

std::vector<std::string> backend_names() {
#define SOFTSW_NAME(Space, name) name,
  return {SOFTSW_FOR_EACH_BACKEND(SOFTSW_NAME)};
}

int backend_threads(const std::string& backend) {
  if (!Kokkos::is_initialized())
    throw Error("Kokkos is not initialised: call Kokkos::initialize first");
#define SOFTSW_THREADS(Space, name) \
  if (backend.empty() || backend == (name)) return Space().concurrency();
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_THREADS)
  throw Error("this build has no back end named " + backend);
}

std::string version_text() {
  std::ostringstream text;
  text << "softsw " << version() << "\nKokkos " << KOKKOS_VERSION / 10000 << '.'
       << KOKKOS_VERSION / 100 % 100 << '.' << KOKKOS_VERSION % 100 / 10 << KOKKOS_VERSION % 10
       << "\nback ends:";
  for (const std::string& name : backend_names()) text << ' ' << name;
  return text.str();
}

}  // namespace softsw::jobs
