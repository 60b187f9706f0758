#pragma once

#include <cfenv>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace softsw::jobs {

/// Does all work on one thread of its own. Old Kokkos runs OpenMP only where it was initialised,
/// and after a fork OpenMP hangs on any thread that had used it. It must never be destroyed.
class OwnerThread {
 public:
  OwnerThread() {
    std::thread([this] { serve(); }).detach();
  }

  /// For one caller at a time. Waits, and throws what the work threw.
  void run(const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    changed_.notify_all();
    changed_.wait(lock, [this] { return work_ == nullptr; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  [[noreturn]] void serve() {
    // A thread inherits its maker's mode, and XLA's flush small numbers to zero.
    std::fesetenv(FE_DFL_ENV);
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [this] { return work_ != nullptr; });
      try {
        (*work_)();
      } catch (...) {
        failure_ = std::current_exception();
      }
      work_ = nullptr;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace softsw::jobs
