#pragma once

// Work is held back for as long as CUDA allows: until the host waits for it, or for work that must
// follow it. So a missing fence, or a buffer that is reused too early, gives a wrong result.

#include "graph.hpp"

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <vector>

namespace ptx {

class Stream;

/// While it lasts, the work of its streams goes into a graph.
struct Capture {
  std::uint64_t id;
  const Stream* origin;
  /// Whether it forbids every thread to allocate.
  bool is_strict;
  SharedGraph* graph = new SharedGraph(new Graph);
};

class Stream {
 public:
  /// All that had been queued on a stream at some time.
  struct Mark {
    Stream* stream;
    std::uint64_t work;

    void wait() const;
  };

  /// A blocking stream takes turns with its GPU's default stream.
  enum class Kind { default_stream, blocking, non_blocking };

  const int device;
  std::shared_ptr<Capture> capture;
  /// In a capture: what its next work follows.
  std::vector<const Graph::Node*> tails;

  Stream(int gpu, Kind kind) : device(gpu), kind_(kind) {}

  /// Streams are never destroyed, since marks refer to them.
  static Stream& make(int device, Kind kind);
  static Stream& default_of(int device);
  static std::list<Stream>& all();
  static void wait_for_all(int device);

  void queue(std::function<void()> work, std::vector<Mark> after = {});
  Mark mark() { return {this, done_ + held_.size()}; }

 private:
  struct Held {
    std::vector<Mark> after;
    std::function<void()> work;
  };

  Kind kind_;
  std::deque<Held> held_;
  std::uint64_t done_ = 0;
};

}  // namespace ptx
