#include "python/runtime.hpp"

#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/owner_thread.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <list>
#include <optional>
#include <string>
#include <utility>

namespace softsw::python {
namespace {

using jobs::Call;

/// Enough for the forward and backward calls of two layers.
constexpr std::size_t most_callers = 6;

/// What one process has. A forked child leaves its parent's alone, and makes its own.
struct Runtime {
  OwnerThread thread;
  std::optional<jobs::Session> session;
  struct Kept {
    jobs::Device device;
    jobs::PlanSettings settings;
    std::unique_ptr<jobs::Caller> caller;
  };
  /// The last used first.
  std::list<Kept> callers;

  jobs::Caller& caller_for(const jobs::Device& device, const jobs::PlanSettings& settings) {
    const auto found = std::find_if(callers.begin(), callers.end(), [&](const Kept& kept) {
      return kept.device == device && kept.settings.resembles(settings);
    });
    if (found != callers.end()) {
      callers.splice(callers.begin(), callers, found);
      if (found->settings.covers(settings)) return *found->caller;
      callers.pop_front();
    }
    if (callers.size() == most_callers) callers.pop_back();
    callers.push_front({device, settings, jobs::Caller::make(device, settings)});
    return *callers.front().caller;
  }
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

/// The caller has the turn.
void run_with_kokkos(bool needs_gpu, int threads, const std::function<void()>& work) {
  if (has_ended) refuse("softsw has shut down, since Python is exiting");
  if (needs_gpu && is_inherited()) refuse("a forked process cannot use a GPU");
  if (runtime == nullptr) runtime = new Runtime;
  runtime->thread.run([&] {
    if (!std::exchange(has_started, true)) runtime->session.emplace(host_backend(), threads);
    work();
  });
}

/// On Kokkos's thread. Only the first call starts one.
void start_gpu(int gpu) {
  if (own_gpu) return;
  runtime->session->start_gpu(gpu);
  own_gpu = gpu;
}

}  // namespace

bool has_cuda() { return jobs::backend_names().front() == "cuda"; }

void with_caller(const Call& call, int gpu, std::uintptr_t stream,
                 const std::function<void(jobs::Caller&)>& use) {
  const std::lock_guard lock(turn);
  const jobs::Array& posterior = call.gradients.scores;
  gpu >= 0 ? check_gpu(gpu)
           : ask_for_huge_pages(posterior.data, posterior.size() * posterior.element_bytes());
  const auto device = gpu >= 0 ? jobs::Device{"cuda", stream} : jobs::Device{host_backend()};
  const jobs::PlanSettings settings = jobs::settings_for(call, call.shape);
  run_with_kokkos(gpu >= 0, 0, [&] {
    if (gpu >= 0) jobs::check_not_captured(stream);
    if (gpu >= 0) start_gpu(gpu);
    // A decoding's workspace is large, and is seldom wanted again.
    if (call.decoding) return use(*jobs::Caller::make(device, settings));
    use(runtime->caller_for(device, settings));
  });
}

void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use) {
  const std::lock_guard lock(turn);
  const auto names = jobs::backend_names();
  const bool has_one_thread = threads == 1 || is_inherited() || (is_forked && threads == 0);
  if (backend.empty()) backend = is_inherited() ? host_backend() : names.front();
  if (backend == "openmp" && has_one_thread) backend = names.back();
  const bool needs_gpu = backend == names.front() && jobs::is_gpu(backend);
  run_with_kokkos(needs_gpu, has_one_thread ? 0 : threads, [&] {
    if (needs_gpu) start_gpu(0);
    use(backend);
  });
}

void shut_down() {
  const std::lock_guard lock(turn);
  has_ended = true;
  if (runtime == nullptr) return;
  runtime->thread.run([] {
    runtime->callers.clear();
    runtime->session.reset();
  });
}

}  // namespace softsw::python
