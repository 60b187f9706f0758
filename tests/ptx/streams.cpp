#include "streams.hpp"

#include "fault.hpp"

namespace ptx {

std::list<Stream>& Stream::all() {
  static auto* streams = new std::list<Stream>;  // Static objects may wait for them at exit.
  return *streams;
}

Stream& Stream::make(int device, Kind kind) { return all().emplace_back(device, kind); }

Stream& Stream::default_of(int device) {
  for (Stream& stream : all()) {
    if (stream.device == device && stream.kind_ == Kind::default_stream) return stream;
  }
  return make(device, Kind::default_stream);
}

void Stream::wait_for_all(int device) {
  for (Stream& stream : all()) {
    if (stream.capture) fault("a wait for the device during a capture");
    if (stream.device == device) stream.mark().wait();
  }
}

void Stream::queue(std::function<void()> work, std::vector<Mark> after) {
  if (capture) {
    tails = {&(*capture->graph)->nodes.emplace_front(Graph::Node{std::move(work), tails})};
    return;
  }
  for (Stream& other : all()) {
    const bool takes_turns =
        other.kind_ != kind_ && other.kind_ != Kind::non_blocking && kind_ != Kind::non_blocking;
    if (takes_turns && other.capture) fault("work on the default stream during a capture");
    if (takes_turns && other.device == device && !other.held_.empty())
      after.push_back(other.mark());
  }
  held_.push_back({std::move(after), std::move(work)});
}

void Stream::Mark::wait() const {  // NOLINT(misc-no-recursion)
  while (stream->done_ < work) {
    const Held held = std::move(stream->held_.front());
    stream->held_.pop_front();
    ++stream->done_;
    for (const Mark& earlier : held.after) earlier.wait();
    held.work();
  }
}

}  // namespace ptx
