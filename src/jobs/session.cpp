#include "jobs/session.hpp"

#include "wavefront/backends.hpp"

#include <softsw/error.hpp>
#include <softsw/version.hpp>

#include <array>
#include <sstream>

namespace softsw::jobs {

Session::Session() {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    throw Error(std::string("no usable GPU (") + cudaGetErrorString(status) +
                "). A CUDA build needs one to start, even for a host back end: use the CPU build");
  }
#endif
  // The one way to pass a setting that every Kokkos release has.
  std::string program = "softsw";
  std::string quiet = "--kokkos-disable-warnings";
  std::array<char*, 3> arguments{program.data(), quiet.data(), nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments.data());
}

Session::~Session() { Kokkos::finalize(); }

std::vector<std::string> backend_names() {
#define SOFTSW_NAME(Space, name) name,
  return {SOFTSW_FOR_EACH_BACKEND(SOFTSW_NAME)};
}

int backend_threads(const std::string& backend) {
#define SOFTSW_THREADS(Space, name) \
  if (backend.empty() || backend == (name)) return Space().concurrency();
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_THREADS)
  return 0;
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
