#include "app/call/runtime.hpp"

#include "app/call/capture.hpp"
#include "app/call/owner_thread.hpp"
#include "app/call/plan_cache.hpp"
#include "app/call/session.hpp"
#include "base/text.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cfenv>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace softsw::jobs {
namespace {

/// What one process has. A forked child leaves its parent's alone, and makes its own.
struct Runtime {
  OwnerThread thread;
  std::optional<Session> session;
  /// By their owner, and by whether they are for one thread.
  std::map<std::pair<const void*, bool>, PlanCache> plans;
  /// Whether the present work must stay on one thread.
  bool is_serial = false;
  std::unique_ptr<Captures> captures;
};

std::mutex turn;
Runtime* runtime = nullptr;
// In this process, or in a parent.
bool has_started = false;
/// Whether the program had started Kokkos itself.
bool is_borrowed = false;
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
  static const auto names = backend_names();
  return is_forked ? names.back() : names[is_gpu(names.front()) ? 1 : 0];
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
  if (is_captured(place.stream))
    refuse("the first call on a GPU cannot be captured into a graph: make one before");
  runtime->session->start_gpu(place.gpu);
  own_gpu = place.gpu;
  runtime->captures = Captures::make();
}

/// While it lives, work runs on the caller's thread. XLA's flush small numbers to zero.
class OnCallersThread {
 public:
  explicit OnCallersThread(bool is_serial) {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
    runtime->is_serial = is_serial;
  }
  OnCallersThread(const OnCallersThread&) = delete;
  OnCallersThread& operator=(const OnCallersThread&) = delete;
  ~OnCallersThread() {
    runtime->is_serial = false;
    std::fesetenv(&callers_);
  }

 private:
  std::fenv_t callers_{};
};

/// The caller has the turn.
void run_with_kokkos(const Place& place, int threads, const std::function<void()>& work) {
  if (has_ended) refuse("softsw has shut down, since the program is exiting");
  if (!has_started && is_started()) {
    is_borrowed = has_started = true;
    own_gpu = started_gpu();
  }
  if (place.gpu >= 0 && !is_borrowed && is_inherited()) refuse("a forked process cannot use a GPU");
  if (runtime == nullptr) runtime = new Runtime;
  if (is_borrowed) {
    if (place.gpu >= 0) check_gpu(place.gpu);
    if (place.gpu >= 0 && !runtime->captures) runtime->captures = Captures::make();
    const OnCallersThread here(place.gpu < 0 && !runs_on_this_thread(host_backend()));
    return work();
  }
  runtime->thread.run([&] {
    if (!std::exchange(has_started, true)) runtime->session.emplace(host_backend(), threads);
    if (place.gpu < 0) return work();
    if (!own_gpu) select_gpu(place.gpu);
    as_guest([&] {
      if (!own_gpu) start_gpu(place);
      work();
    });
  });
}

Device device_of(const Place& place) {
  if (runtime->is_serial) return {"serial"};
  return place.gpu >= 0 ? Device{"cuda", place.stream} : Device{host_backend()};
}

}  // namespace

bool has_cuda() { return backend_names().front() == "cuda"; }

void at_place(const Place& place, bool is_brief, const std::function<void()>& work) {
  const std::lock_guard lock(turn);
  if (place.gpu >= 0) check_gpu(place.gpu);
  static const bool has_serial = backend_names().back() == "serial";
  if (!is_brief || place.gpu >= 0 || !has_serial) return run_with_kokkos(place, 0, work);
  if (runtime == nullptr || has_ended) run_with_kokkos(place, 0, [] {});
  const OnCallersThread here(true);
  work();
}

void queue(const Call& call, const Place& place, const void* owner) {
  if (place.gpu < 0) {
    const Array& posterior = call.gradients.scores;
    ask_for_huge_pages(posterior.data, posterior.size() * posterior.element_bytes());
  } else if (is_captured(place.stream)) {
    if (!runtime->captures) refuse("the capture of a call into a graph needs CUDA 11.3 or later");
    return runtime->captures->run(call, place.stream);
  } else if (runtime->captures) {
    runtime->captures->tidy();
  }
  PlanCache& plans = runtime->plans[{owner, runtime->is_serial}];
  Caller& caller = plans.caller_for(device_of(place), settings_for(call, call.shape));
  caller.take(call, 0);
  caller.run();
}

std::unique_ptr<Caller> own_caller(const Call& call, const Place& place) {
  if (place.gpu >= 0 && is_captured(place.stream))
    refuse("alignments and hits go to the host, and so cannot be captured into a graph");
  return Caller::make(device_of(place), settings_for(call, call.shape));
}

void forget(const void* owner) {
  const std::lock_guard lock(turn);
  if (runtime == nullptr || has_ended) return;
  run_with_kokkos({}, 0, [&] {
    for (const bool is_serial : {false, true}) runtime->plans.erase({owner, is_serial});
  });
}

std::int64_t plans_made() {
  const std::lock_guard lock(turn);
  if (runtime == nullptr) return 0;
  std::int64_t made = 0;
  for (const auto& [owner, plans] : runtime->plans) made += plans.made();
  return made;
}

void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use) {
  const std::lock_guard lock(turn);
  const auto names = backend_names();
  const bool has_one_thread = threads == 1 || is_inherited() || (is_forked && threads == 0);
  if (backend.empty()) backend = is_inherited() ? host_backend() : names.front();
  if (backend == "openmp" && has_one_thread) backend = names.back();
  const bool needs_gpu = backend == names.front() && is_gpu(backend);
  run_with_kokkos({needs_gpu ? own_gpu.value_or(0) : -1}, has_one_thread ? 0 : threads,
                  [&] { use(backend); });
}

void shut_down() {
  const std::lock_guard lock(turn);
  has_ended = true;
  if (runtime == nullptr || is_borrowed) return;
  runtime->thread.run([] {
    runtime->plans.clear();
    runtime->captures.reset();
    runtime->session.reset();
  });
}

}  // namespace softsw::jobs
