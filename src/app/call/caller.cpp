#include "app/call/caller.hpp"

#include "plan/checks.hpp"
#include "plan/engine.hpp"
#include "plan/kernel_data.hpp"

#include <softsw/calls.hpp>

namespace softsw::jobs {
namespace {

template <class Space>
Space instance_for([[maybe_unused]] const Device& device) {
#ifdef SOFTSW_GPU_NAME
  if constexpr (std::is_same_v<Space, detail::Gpu>) {
    auto* stream = reinterpret_cast<detail::Stream>(device.stream.value_or(0));
    if (stream != nullptr) return Space(stream);
  }
#endif
  return Space();
}

double read(const Array& array, std::int64_t pair) { return detail::reals_of(array).read(pair); }

/// A number can be refused, where an array could only give NaN.
void read_if_single(Array& array) {
  if (array.size() == 1 && array.data != nullptr) array = Array::of_number(read(array, 0));
}

/// Pairs of one temperature have more kernels to choose from.
void join_if_equal(Array& temperatures) {
  for (std::int64_t pair = 1; pair < temperatures.extents.pairs; ++pair) {
    if (read(temperatures, pair) != read(temperatures, 0)) return;
  }
  temperatures.narrow(&Shape::pairs, 0, 1);
}

template <class Space>
class CallerOn : public Caller {
  using Memory = typename Space::memory_space;

 public:
  CallerOn(const Device& device, const PlanSettings& settings)
      : has_host_arrays_(detail::runs_on_host<Space> || !device.stream),
        engine_(instance_for<Space>(device), settings) {}

  void take(const Call& call, std::int64_t paths_per_pair) override {
    call_ = call;
    copies_.clear();
    if (has_host_arrays_) {
      for (detail::Variables* each : {&call_.inputs, &call_.direction}) {
        join_if_equal(each->temperature);
        for (Array* array : {&each->gap_open, &each->gap_extend, &each->temperature})
          read_if_single(*array);
        for (int which = 0; which < detail::Transition::count; ++which)
          read_if_single(each->transition(which));
      }
      read_if_single(call_.direction.scores);
      if (!detail::runs_on_host<Space>) {
        call_.copied_lengths = detail::array_of_lengths(call_.lengths);
        detail::for_each_array(
            call_, [this](Array& array, const auto& role) { this->send(array, role.is_output); });
      }
    }
    if (call.decoding) make_room_for_paths(paths_per_pair);
  }

  void run() override { engine_.run(call_); }

  void wait() const override { engine_.instance().fence(); }

  std::vector<Alignment> finish() override {
    wait();
    for (const Copy& copy : copies_) {
      if (copy.is_output) Kokkos::deep_copy(copy.host, copy.device);
    }
    if (!call_.decoding) return {};
    const auto [pairs, count, room] = call_.steps.extents;
    return to_alignments(
        Kokkos::View<Path**, Kokkos::LayoutRight, Memory>(paths_.data(), pairs, count),
        Kokkos::View<char***, Kokkos::LayoutRight, Memory>(steps_.data(), pairs, count, room));
  }

  [[nodiscard]] std::vector<Hit> find_hits(const HitLimits& limits) const override {
    return detail::hits_of(engine_.instance(), call_, limits);
  }

  [[nodiscard]] std::vector<Match> find_matches(double least) const override {
    return detail::matches_of(engine_.instance(), call_, least);
  }

 private:
  struct Copy {
    Kokkos::View<char*, Kokkos::HostSpace> host;
    Kokkos::View<char*, Memory> device;
    bool is_output;
  };

  /// Queries and targets that are packed together are sent once.
  void send(Array& array, bool is_output) {
    if (array.data == nullptr || array.size() == 0) return;
    const decltype(Copy::host) host(static_cast<char*>(array.data),
                                    array.size() * array.element_bytes());
    if (copies_.empty() || copies_.back().host != host)
      copies_.push_back({host, detail::copied_to<Memory>(host), is_output});
    array.data = copies_.back().device.data();
  }

  void make_room_for_paths(std::int64_t count) {
    if (count < 0) refuse("the number of samples is negative");
    const auto [pairs, rows, columns] = Shape(detail::shape_of(call_));
    const std::int64_t probed_rows = call_.probed.size() > 0 ? rows : 0;
    paths_ = decltype(paths_)("softsw::paths", pairs * count);
    steps_ = decltype(steps_)("softsw::steps", pairs * count * (rows + columns));
    columns_ = decltype(columns_)("softsw::columns", pairs * probed_rows);
    call_.paths = Array::dense(paths_.data(), {pairs, count, 1});
    call_.steps = Array::dense(steps_.data(), {pairs, count, rows + columns});
    call_.probed_columns = Array::dense(columns_.data(), {pairs, probed_rows, 1});
  }

  bool has_host_arrays_;
  Call call_;
  std::vector<Copy> copies_;
  detail::Memory<Path, Space> paths_;
  detail::Memory<char, Space> steps_;
  detail::Memory<std::int64_t, Space> columns_;
  /// Last, since its end waits for the work that uses the arrays above.
  detail::Engine<Space> engine_;
};

}  // namespace

std::size_t workspace_bytes(const Device& device, const PlanSettings& settings) {
  return detail::with_backend(device.backend, [&](auto* space) {
    return detail::Engine<std::remove_pointer_t<decltype(space)>>::workspace_bytes(settings);
  });
}

std::unique_ptr<Caller> Caller::make(const Device& device, const PlanSettings& settings) {
  return detail::with_backend(device.backend, [&](auto* space) -> std::unique_ptr<Caller> {
    return std::make_unique<CallerOn<std::remove_pointer_t<decltype(space)>>>(device, settings);
  });
}

}  // namespace softsw::jobs
