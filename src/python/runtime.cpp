#include "python/runtime.hpp"

#include "app/call/capture.hpp"
#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/owner_thread.hpp"
#include "python/plan_cache.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cfenv>
#include <optional>
#include <string>
#include <utility>

namespace softsw::python {
namespace {

using jobs::Call;

/// What one process has. A forked child leaves its parent's alone, and makes its own.
struct Runtime {
  OwnerThread thread;
  std::optional<jobs::Session> session;
  PlanCache plans;
  /// For brief work, and whether the present work is that.
  PlanCache serial_plans;
  bool is_brief = false;
  std::unique_ptr<jobs::Captures> captures;
};

std::mutex turn;
Runtime* runtime = nullptr;
// In this process, or in a parent.
bool has_started = false;
std::optional<int> own_gpu;
bool is_forked = false;
bool has_ended = false;

// No call is under way during a fork.
[[maybe_unused]] const int fork_guard = pthread_atfork([] { turn.lock(); }, [] { turn.unlock(); },
                                                       [] {
                                                         runtime = nullptr;
                                                         is_forked = true;
                                                         turn.unlock();
                                                       });

void check_gpu(int gpu) {
  if (!has_cuda()) refuse("this build of softsw has no CUDA: move the arrays to the CPU");
  if (own_gpu.value_or(gpu) != gpu) {
    refuse("an array is on GPU ", gpu,
           ", but softsw uses one GPU in a process, and has begun on GPU ", *own_gpu);
  }
}

/// A forked process, such as a DataLoader's worker, has one thread.
std::string host_backend() {
  static const auto names = jobs::backend_names();
  return is_forked ? names.back() : names[jobs::is_gpu(names.front()) ? 1 : 0];
}

/// A framework's new output has no pages yet. Faulting in small ones would add a third to the call.
void ask_for_huge_pages([[maybe_unused]] void* first, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  if (std::align(page, page, first, bytes) != nullptr)
    madvise(first, bytes / page * page, MADV_HUGEPAGE);
#endif
}

/// Whether Kokkos was started by the parent, whose threads and GPU a child does not have.
bool is_inherited() { return has_started && (runtime == nullptr || !runtime->session); }

/// On Kokkos's thread.
void start_gpu(const Place& place) {
  if (jobs::is_captured(place.stream))
    refuse("the first call on a GPU cannot be captured into a graph: make one before");
  runtime->session->start_gpu(place.gpu);
  own_gpu = place.gpu;
  runtime->captures = jobs::Captures::make();
}

/// The caller has the turn.
void run_with_kokkos(const Place& place, int threads, const std::function<void()>& work) {
  if (has_ended) refuse("softsw has shut down, since Python is exiting");
  if (place.gpu >= 0 && is_inherited()) refuse("a forked process cannot use a GPU");
  if (runtime == nullptr) runtime = new Runtime;
  runtime->thread.run([&] {
    if (!std::exchange(has_started, true)) runtime->session.emplace(host_backend(), threads);
    if (place.gpu < 0) return work();
    if (!own_gpu) jobs::select_gpu(place.gpu);
    jobs::as_guest([&] {
      if (!own_gpu) start_gpu(place);
      work();
    });
  });
}

jobs::Device device_of(const Place& place) {
  if (runtime->is_brief) return {"serial"};
  return place.gpu >= 0 ? jobs::Device{"cuda", place.stream} : jobs::Device{host_backend()};
}

/// While it lives, work runs on the caller's thread. XLA's flush small numbers to zero.
class BriefWork {
 public:
  BriefWork() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
    runtime->is_brief = true;
  }
  BriefWork(const BriefWork&) = delete;
  BriefWork& operator=(const BriefWork&) = delete;
  ~BriefWork() {
    runtime->is_brief = false;
    std::fesetenv(&callers_);
  }

 private:
  std::fenv_t callers_{};
};

}  // namespace

bool has_cuda() { return jobs::backend_names().front() == "cuda"; }

void at_place(const Place& place, bool is_brief, const std::function<void()>& work) {
  const std::lock_guard lock(turn);
  if (place.gpu >= 0) check_gpu(place.gpu);
  static const bool has_serial = jobs::backend_names().back() == "serial";
  if (!is_brief || place.gpu >= 0 || !has_serial) return run_with_kokkos(place, 0, work);
  if (runtime == nullptr || has_ended) run_with_kokkos(place, 0, [] {});
  const BriefWork here;
  work();
}

void queue(const Call& call, const Place& place) {
  if (place.gpu < 0) {
    const jobs::Array& posterior = call.gradients.scores;
    ask_for_huge_pages(posterior.data, posterior.size() * posterior.element_bytes());
  } else if (jobs::is_captured(place.stream)) {
    if (!runtime->captures) refuse("the capture of a call into a graph needs CUDA 11.3 or later");
    return runtime->captures->run(call, place.stream);
  } else if (runtime->captures) {
    runtime->captures->tidy();
  }
  PlanCache& plans = runtime->is_brief ? runtime->serial_plans : runtime->plans;
  jobs::Caller& caller = plans.caller_for(device_of(place), jobs::settings_for(call, call.shape));
  caller.take(call, 0);
  caller.run();
}

std::unique_ptr<jobs::Caller> own_caller(const Call& call, const Place& place) {
  if (place.gpu >= 0 && jobs::is_captured(place.stream))
    refuse("alignments and hits go to the host, and so cannot be captured into a graph");
  return jobs::Caller::make(device_of(place), jobs::settings_for(call, call.shape));
}

std::int64_t plans_made() {
  const std::lock_guard lock(turn);
  return runtime == nullptr ? 0 : runtime->plans.made() + runtime->serial_plans.made();
}

void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use) {
  const std::lock_guard lock(turn);
  const auto names = jobs::backend_names();
  const bool has_one_thread = threads == 1 || is_inherited() || (is_forked && threads == 0);
  if (backend.empty()) backend = is_inherited() ? host_backend() : names.front();
  if (backend == "openmp" && has_one_thread) backend = names.back();
  const bool needs_gpu = backend == names.front() && jobs::is_gpu(backend);
  run_with_kokkos({needs_gpu ? own_gpu.value_or(0) : -1}, has_one_thread ? 0 : threads,
                  [&] { use(backend); });
}

void shut_down() {
  const std::lock_guard lock(turn);
  has_ended = true;
  if (runtime == nullptr) return;
  runtime->thread.run([] {
    runtime->plans.clear();
    runtime->serial_plans.clear();
    runtime->captures.reset();
    runtime->session.reset();
  });
}

}  // namespace softsw::python
