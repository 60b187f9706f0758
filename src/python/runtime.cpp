#include "python/runtime.hpp"

#include "jobs/session.hpp"
#include "python/owner_thread.hpp"

#include <softsw/error.hpp>

#include <pthread.h>

#include <algorithm>
#include <optional>
#include <string>

namespace softsw::python {
namespace {

/// What one process has. A forked child leaves its parent's alone, and makes its own.
struct Runtime {
  OwnerThread thread;
  std::optional<jobs::Session> session;
  Workplace workplace;
};

std::mutex turn;
Runtime* runtime = nullptr;
/// The GPU that Kokkos was started on, in this process or in a parent.
std::optional<int> started_on;
bool is_forked = false;
bool has_ended = false;

// No call is under way during a fork.
[[maybe_unused]] const int fork_guard = pthread_atfork([] { turn.lock(); }, [] { turn.unlock(); },
                                                       [] {
                                                         runtime = nullptr;
                                                         is_forked = true;
                                                         turn.unlock();
                                                       });

void check_device(const Device& device) {
  if (!device.is_gpu()) return;
  if (!has_cuda()) throw Error("this build of softsw has no CUDA: move the arrays to the CPU");
  if (started_on && !runtime->session) throw Error("a forked process cannot use its parent's GPU");
  if (started_on.value_or(device.id) != device.id) {
    throw Error("softsw uses one GPU in a process, and has begun on GPU " +
                std::to_string(*started_on));
  }
}

}  // namespace

bool has_cuda() { return jobs::backend_names().front() == "cuda"; }

void with_kokkos(const Device& device, const std::function<void(Workplace&)>& work) {
  const std::lock_guard lock(turn);
  if (has_ended) throw Error("softsw has shut down, since Python is exiting");
  if (runtime == nullptr) runtime = new Runtime{{}, {}, {{}, {}, is_forked}};
  check_device(device);
  runtime->thread.run([&] {
    if (!started_on) {
      runtime->session.emplace(std::max(device.id, 0));
      started_on = std::max(device.id, 0);
    }
    work(runtime->workplace);
  });
}

void shut_down() {
  const std::lock_guard lock(turn);
  has_ended = true;
  if (runtime == nullptr) return;
  runtime->thread.run([] {
    runtime->workplace.plans.clear();
    runtime->workplace.instances.clear();
    runtime->session.reset();
  });
}

}  // namespace softsw::python
