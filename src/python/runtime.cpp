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
  /// With their capacities, the last used first.
  std::list<std::pair<Shape, std::unique_ptr<jobs::Caller>>> callers;

  jobs::Caller& caller_for(const Call& call) {
    const auto serves = [&](const auto& kept) { return kept.second->serves(call); };
    if (const auto found = std::find_if(callers.begin(), callers.end(), serves);
        found != callers.end()) {
      callers.splice(callers.begin(), callers, found);
      const auto& [pairs, rows, columns] = found->first;
      const Shape& shape = call.capacity;
      if (shape.pairs <= pairs && shape.rows <= rows && shape.columns <= columns)
        return *found->second;
      callers.pop_front();
    }
    if (callers.size() == most_callers) callers.pop_back();
    return *callers.emplace_front(call.capacity, jobs::Caller::make(call)).second;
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

void with_caller(Call call, int gpu, const std::function<void(jobs::Caller&)>& use) {
  const std::lock_guard lock(turn);
  const jobs::Array& posterior = call.gradients.scores;
  gpu >= 0 ? check_gpu(gpu)
           : ask_for_huge_pages(posterior.data, posterior.size() * (call.is_double ? 8 : 4));
  call.backend = gpu >= 0 ? "cuda" : host_backend();
  run_with_kokkos(gpu >= 0, 0, [&] {
    if (gpu >= 0) jobs::check_not_captured(*call.stream);
    if (gpu >= 0) start_gpu(gpu);
    // A decoding's workspace is large, and is seldom wanted again.
    const auto once = call.decoding ? jobs::Caller::make(call) : nullptr;
    jobs::Caller& caller = once ? *once : runtime->caller_for(call);
    caller.take(call);
    use(caller);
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
