#pragma once

#include <chrono>
#include <ctime>

namespace softsw::detail {

/// A launch waits for all threads. If another process holds the core of one, that can take longer
/// than the work, and the next launches are then better done by one thread alone.
class Stalls {
 public:
  using Seconds = std::chrono::duration<double>;

  static Seconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

  /// How long this thread has had a core.
  static Seconds thread_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  /// `alone` is what the launch would have taken on one thread.
  void note(Seconds start, Seconds end, Seconds alone) {
    const Seconds lost = end - start - alone;
    if (lost > least_loss) alone_until_ = end + patience * lost;
  }

  [[nodiscard]] bool favour_one_thread(Seconds time) const { return time < alone_until_; }

 private:
  /// A system gives no process a shorter turn on a core.
  static constexpr Seconds least_loss{1e-3};
  /// Trying all threads again then costs at most a sixteenth of the time.
  static constexpr int patience = 15;

  Seconds alone_until_{};
};

}  // namespace softsw::detail
