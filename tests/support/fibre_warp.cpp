// The code for a GPU's warps, at the width of AMD's, on a CPU. Each of its threads is a fibre. A
// program that links this file gets it in place of the warp in a vector's lanes.

#include "sweep/warp/warp.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

namespace softsw::detail {
namespace {

/// They take turns in a ring, so when a fibre's turn comes again, all the others have caught up.
class Fibres {
 public:
  static constexpr int count = 64;

  static Fibres& of_this_thread() {
    thread_local const auto fibres = std::make_unique<Fibres>();
    return *fibres;  // NOLINT(clang-analyzer-cplusplus.NewDelete): it lives as long as the thread
  }

  void run(std::function<void()> work) {
    work_ = std::move(work);
    for (int nth = 0; nth < count; ++nth) {
      ucontext_t& context = contexts_[nth];
      getcontext(&context);
      context.uc_stack = {stacks_[nth].data(), 0, stacks_[nth].size()};
      context.uc_link = nth + 1 < count ? &contexts_[nth + 1] : &caller_;
      makecontext(&context, begin, 0);
    }
    current_ = 0;
    swapcontext(&caller_, contexts_.data());
  }

  [[nodiscard]] int current() const { return current_; }

  /// Waits for all fibres, and returns what each has brought.
  const std::array<std::uint64_t, count>& meet(std::uint64_t value) {
    const int own = current_;
    // The first to leave may come to the next meeting while others still read this one.
    auto& values = values_[meetings_[own]++ % 2];
    values[own] = value;
    current_ = (own + 1) % count;
    swapcontext(&contexts_[own], &contexts_[current_]);
    if (meetings_[count - 1] < meetings_[own]) std::abort();  // The fibres have diverged.
    return values;
  }

 private:
  static void begin() {
    Fibres& all = of_this_thread();
    all.work_();
    ++all.current_;
  }

  std::function<void()> work_;
  int current_ = 0;
  ucontext_t caller_{};
  std::array<ucontext_t, count> contexts_{};
  std::array<std::int64_t, count> meetings_{};
  std::array<std::array<std::uint64_t, count>, 2> values_{};
  std::array<std::array<std::byte, 1 << 18>, count> stacks_;
};

}  // namespace

template <>
struct Warp<1> : WarpOfThreads<Warp<1>, Fibres::count> {
  static int thread() { return Fibres::of_this_thread().current(); }
  static void sync() { Fibres::of_this_thread().meet(0); }

  static bool any(bool holds) {
    const auto& all = Fibres::of_this_thread().meet(holds ? 1 : 0);
    return std::find(all.begin(), all.end(), 1) != all.end();
  }

  template <int By, class T>
  static T shifted(T value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    const auto& all = Fibres::of_this_thread().meet(bits);
    const int from = thread() + By;
    if (from >= 0 && from < width) std::memcpy(&value, &all[from], sizeof value);
    return value;
  }

  template <class T, int Size, int Name>
  static T* on_chip() {
    alignas(16) thread_local T memory[Size];
    return memory;
  }
};

}  // namespace softsw::detail

#include "sweep/warp/kernels.hpp"

namespace softsw::detail {

template <class Data>
bool run_in_warp(const Kernel& kernel, const Data& data, const Tile& tile,
                 const Scratch& /*scratch*/) {
  if (kernel.next_cost > 0) return false;
  bool is_done = false;
  with_warp<true>(kernel, data.pairs.rules.states, [&](auto compiled) {
    using Code = typename decltype(compiled)::Code;
    // Warps of this width form no teams.
    if constexpr (std::is_same_v<typename Code::Data, Data> &&
                  decltype(compiled)::variant != Variant::team) {
      const std::int64_t bytes = Code::scratch({tile.rows, tile.columns}).least;
      std::vector<std::byte> memory(bytes);
      Fibres::of_this_thread().run(
          [&] { is_done = Code::run(data, tile, Scratch(memory.data(), bytes)); });
    }
  });
  return is_done;
}

template bool run_in_warp(const Kernel&, const ForwardData&, const Tile&, const Scratch&);
template bool run_in_warp(const Kernel&, const BackwardData&, const Tile&, const Scratch&);

WarpScratch scratch_of_cpu_warp(const Kernel& kernel, int states, TileSize tile) {
  return scratch_of_warp<true>(kernel, states, tile);
}

}  // namespace softsw::detail
