#include "app/call/session.hpp"

#include "app/io/allowance.hpp"
#include "base/backends.hpp"
#include "base/gpu.hpp"
#include "base/text.hpp"

#include <softsw/version.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <memory>
#include <sstream>

namespace softsw::jobs {

namespace {

#if KOKKOS_VERSION >= 30700
using Settings = Kokkos::InitializationSettings;
#else
using Settings = Kokkos::InitArguments;
#endif

Settings settings_for([[maybe_unused]] int gpu) {
  Settings settings;
#if KOKKOS_VERSION >= 30700
  settings.set_disable_warnings(true);
  if (gpu >= 0) settings.set_device_id(gpu);
#else
  settings.disable_warnings = true;
  settings.device_id = gpu;
#endif
  return settings;
}

/// It may be one that softsw ignores.
constexpr bool kokkos_has_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

/// Kokkos::initialize starts every back end, and a GPU's takes its memory or fails for want of one.
/// Starting them one by one is Kokkos's way for Legion, and it has no public form.
void start_host_back_ends() {
  const Settings settings = settings_for(-1);
  if (!kokkos_has_gpu) return Kokkos::initialize(settings);
  Kokkos::Impl::pre_initialize(settings);
#if KOKKOS_VERSION >= 30700
  SOFTSW_IF_OPENMP(Kokkos::OpenMP::impl_initialize(settings);)
  SOFTSW_IF_SERIAL(Kokkos::Serial::impl_initialize(settings);)
#else
  SOFTSW_IF_OPENMP(Kokkos::OpenMP::impl_initialize();)
  SOFTSW_IF_SERIAL(Kokkos::Serial::impl_initialize();)
#endif
  Kokkos::Impl::post_initialize(settings);
}

#ifdef KOKKOS_ENABLE_OPENMP
void choose_threads(int threads, const Neighbours& neighbours) {
  if (threads > 0) unsetenv("KOKKOS_NUM_THREADS");
  if (const char* given = std::getenv("KOKKOS_NUM_THREADS")) threads = std::atoi(given);
  if (threads <= 0 && std::getenv("OMP_NUM_THREADS") != nullptr) return;
  const int share = std::min(omp_get_num_procs() / neighbours.on_same_cores,
                             io::Allowance::of_this_job().cores(neighbours.count));
  omp_set_num_threads(threads > 0 ? threads : std::max(share, 1));
}
#endif

/// Kokkos runs only on cards of the same generation as the one that it was built for.
[[maybe_unused]] void check_built_for([[maybe_unused]] int gpu) {
#ifdef __CUDA_ARCH_LIST__
  cudaDeviceProp card{};
  detail::check_gpu(cudaGetDeviceProperties(&card, gpu), "the GPU cannot be used");
  const int own = 10 * card.major + card.minor;
  const int built = std::max({__CUDA_ARCH_LIST__}) / 10;
  if (built / 10 == own / 10 && built <= own) return;
  refuse("softsw was built for a GPU of compute capability ", built, ", and this one (", card.name,
         ") has ", own, ". Build it again: `./run cuda ", own,
         "`, or for Python `pip install . -Ccmake.define.SOFTSW_CUDA=ON "
         "-Ccmake.define.SOFTSW_CUDA_ARCH=",
         own, "`");
#endif
}

}  // namespace

Session::Session(const std::string& backend, [[maybe_unused]] int threads,
                 const Neighbours& neighbours) {
  SOFTSW_IF_OPENMP(choose_threads(threads, neighbours);)
  start_host_back_ends();
  if (is_gpu(backend)) start_gpu(neighbours.rank);
}

void Session::start_gpu([[maybe_unused]] int nth) {
#ifdef SOFTSW_GPU_NAME
  int gpus = 0;
  detail::check_gpu(SOFTSW_GPU(GetDeviceCount)(&gpus),
                    "there is no usable GPU, only the host back ends");
  check_built_for(nth % gpus);
#if KOKKOS_VERSION >= 30700
  detail::Gpu::impl_initialize(settings_for(nth % gpus));
#else
  Kokkos::Cuda::impl_initialize(Kokkos::Cuda::SelectDevice(nth % gpus));
#endif
#endif
  has_gpu_ = true;
}

/// Kokkos would end a GPU's back end even if that had never begun.
Session::~Session() {
  if (has_gpu_ || !kokkos_has_gpu) Kokkos::finalize();
}

bool is_started() { return Kokkos::is_initialized(); }

std::optional<int> started_gpu() {
  SOFTSW_IF_GPU(return SOFTSW_OF_GPU(detail::Gpu(), device);)
  return {};
}

bool runs_on_this_thread(const std::string& backend) {
  return detail::with_backend(backend, [](auto* space) {
    return detail::is_usable_on_this_thread<std::remove_pointer_t<decltype(space)>>();
  });
}

std::vector<std::string> backend_names() {
#define SOFTSW_NAME(Space, name) name,
  return {SOFTSW_FOR_EACH_BACKEND(SOFTSW_NAME)};
}

int backend_threads(const std::string& backend) {
  if (!Kokkos::is_initialized()) refuse("Kokkos is not initialised: call Kokkos::initialize first");
  return detail::with_backend(backend, [](auto* space) {
    return int(std::remove_pointer_t<decltype(space)>().concurrency());
  });
}

std::string host_backend_for(const std::string& backend) {
  return is_gpu(backend) ? backend_names()[1] : backend;
}

void on_host_threads([[maybe_unused]] const std::string& backend, int count,
                     const std::function<void(int)>& work) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend != "serial" && count > 1) {
    const Kokkos::RangePolicy<Kokkos::OpenMP> threads(0, count, Kokkos::ChunkSize(1));
    return Kokkos::parallel_for("softsw::host_threads", threads, [&](int thread) { work(thread); });
  }
#endif
  for (int thread = 0; thread < count; ++thread) work(thread);
}

void each_on_host(const std::string& backend, std::size_t count,
                  const std::function<void(std::size_t)>& work) {
  const std::string host = host_backend_for(backend);
  std::vector<std::exception_ptr> failures(std::min<std::size_t>(backend_threads(host), count));
  std::atomic<std::size_t> next{0};
  on_host_threads(host, int(failures.size()), [&](int thread) {
    try {
      for (std::size_t nth = next++; nth < count; nth = next++) work(nth);
    } catch (...) {
      failures[thread] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::string hardware_name(const std::string& backend) {
  SOFTSW_IF_GPU(
      if (backend == SOFTSW_GPU_NAME) return SOFTSW_OF_GPU(detail::Gpu(), device_prop).name;)
  return backend;
}

#ifdef SOFTSW_GPU_NAME
void select_gpu(int nth) {
  detail::check_gpu(SOFTSW_GPU(SetDevice)(nth), "there is no usable GPU, only the host back ends");
}

void as_guest(const std::function<void()>& work) {
  const auto preference = [] {
    auto now = SOFTSW_GPU(FuncCachePreferNone);
    (void)SOFTSW_GPU(DeviceGetCacheConfig)(&now);
    return now;
  };
  const std::shared_ptr<void> afterwards(nullptr, [&, before = preference()](void* /*none*/) {
    if (preference() != before) (void)SOFTSW_GPU(DeviceSetCacheConfig)(before);
  });
  work();
}

bool is_captured(std::uintptr_t stream) {
  return detail::is_captured(reinterpret_cast<detail::Stream>(stream));
}

#else
void select_gpu(int /*nth*/) {}
void as_guest(const std::function<void()>& work) { work(); }
bool is_captured(std::uintptr_t /*stream*/) { return false; }
#endif

std::string version_text() {
  std::ostringstream text;
  text << "softsw " << version() << "\nKokkos " << KOKKOS_VERSION / 10000 << '.'
       << KOKKOS_VERSION / 100 % 100 << '.' << KOKKOS_VERSION % 100 / 10 << KOKKOS_VERSION % 10
       << "\nback ends:";
  for (const std::string& name : backend_names()) text << ' ' << name;
  return text.str();
}

}  // namespace softsw::jobs
