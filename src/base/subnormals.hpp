#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace softsw::detail {

/// While it lives, this thread's results that are too small to be normal become 0, if `flushes`.
/// Most x86 processors take a hundred cycles over each one. The caller gets its own mode back.
class FlushToZero {
 public:
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

#ifdef __SSE__
  explicit FlushToZero(bool flushes) {
    if (flushes) _mm_setcsr(earlier_ | _MM_FLUSH_ZERO_ON);
  }
  ~FlushToZero() { _mm_setcsr(earlier_); }

 private:
  unsigned earlier_ = _mm_getcsr();
#else
  explicit FlushToZero(bool /*flushes*/) {}
#endif
};

}  // namespace softsw::detail
