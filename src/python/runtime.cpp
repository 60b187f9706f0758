#include "python/runtime.hpp"

#include "jobs/session.hpp"
#include "python/owner_thread.hpp"

#include <softsw/error.hpp>

#include <pthread.h>

#include <optional>
#include <string>
#include <utility>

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
// In this process, or in a parent.
bool has_started = false;
std::optional<int> gpu;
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
  if (has_started && !runtime->session) throw Error("a forked process cannot use a GPU");
  if (gpu.value_or(device.id) != device.id) {
    throw Error("an array is on GPU " + std::to_string(device.id) +
                ", but softsw uses one GPU in a process, and has begun on GPU " +
                std::to_string(*gpu));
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
    if (!std::exchange(has_started, true)) runtime->session.emplace(jobs::backend_names().back());
    if (device.is_gpu()) check_not_captured(device);
    if (device.is_gpu() && !gpu) {
      runtime->session->start_gpu(device.id);
      gpu = device.id;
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
