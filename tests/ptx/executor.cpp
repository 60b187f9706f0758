#include "executor.hpp"

#include "fault.hpp"
#include "k80.hpp"

#include <algorithm>
#include <optional>

namespace ptx {
namespace {

std::uint64_t clock = 0;

std::uint64_t volume(const Extents& extents) {
  return std::uint64_t{extents[0]} * extents[1] * extents[2];
}

std::array<std::uint64_t, 3> coordinates(std::uint64_t nth, const Extents& extents) {
  return {nth % extents[0], nth / extents[0] % extents[1], nth / extents[0] / extents[1]};
}

/// A warp's registers and local memory. They are large, so each kernel keeps its spare ones.
struct Storage {
  std::vector<Register> registers;
  std::vector<std::byte> local;

  static std::vector<Storage>& spares(const Kernel& kernel) {
    static auto* all = new std::map<const Kernel*, std::vector<Storage>>;
    return (*all)[&kernel];
  }

  static Storage take(const Kernel& kernel) {
    Storage storage;
    if (spares(kernel).empty()) {
      storage.registers.resize(kernel.registers);
      for (const auto& [nth, value] : kernel.constants) storage.registers[nth].fill(value);
    } else {
      storage = std::move(spares(kernel).back());
      spares(kernel).pop_back();
    }
    storage.local.assign(std::size_t(kernel.local_bytes) * warp_size, std::byte{poison});
    return storage;
  }
};

/// A warp, and how far its lanes have come.
class RunningWarp {
 public:
  RunningWarp(const Warp& warp, std::uint64_t block) : warp_(warp), block_(block) {}

  /// Returns the barrier that it has reached, or null at the end.
  const Instruction* resume(const Ticks& ticks) {
    if (paths_.empty()) return nullptr;
    if (!storage_) start();
    warp_.ticks = ticks;
    while (!paths_.empty()) {
      if (const Instruction* barrier = follow_path()) return barrier;
    }
    Storage::spares(kernel()).push_back(std::move(*storage_));
    return nullptr;
  }

 private:
  /// Lanes that go on together until `meeting`, where those of the path below wait.
  struct Path {
    int next;
    int meeting;
    Mask lanes;
  };

  [[nodiscard]] const Kernel& kernel() const { return *warp_.launch.kernel; }

  void start() {
    storage_ = Storage::take(kernel());
    Register* registers = warp_.registers = storage_->registers.data();
    warp_.local = storage_->local.data();
    const Launch& launch = warp_.launch;
    for (int axis = 0; axis < 3; ++axis) {
      registers[ntid + axis].fill(launch.block[axis]);
      registers[nctaid + axis].fill(launch.grid[axis]);
      registers[ctaid + axis].fill(coordinates(block_, launch.grid)[axis]);
    }
    for (int lane = 0; lane < warp_size; ++lane) {
      const auto thread = coordinates(warp_.first_thread + lane, launch.block);
      for (int axis = 0; axis < 3; ++axis) registers[tid + axis][lane] = thread[axis];
      registers[laneid][lane] = lane;
    }
  }

  /// Runs the top path until it ends, splits, or reaches a barrier, which it returns.
  const Instruction* follow_path() {
    auto [next, meeting, lanes] = paths_.back();
    paths_.pop_back();
    const Instruction* code = kernel().code.data();
    for (lanes &= warp_.live; next != meeting && lanes != 0;) {
      const Instruction& instruction = code[next++];
      const Mask active = issue(instruction, lanes);
      if (instruction.flow == Flow::onward || active == 0) continue;
      if (instruction.flow == Flow::exit) {
        warp_.live &= ~active;
        lanes &= ~active;
      } else if (instruction.flow == Flow::barrier) {
        if (active != warp_.live) warp_.fail(instruction, "a divergent barrier within a warp");
        paths_.push_back({next, meeting, lanes});
        return &instruction;
      } else if (active == lanes) {
        next = instruction.target;
      } else {
        paths_.push_back({instruction.meeting, meeting, lanes});
        paths_.push_back({instruction.target, instruction.meeting, active});
        meeting = instruction.meeting;
        lanes &= ~active;
      }
    }
    return nullptr;
  }

  /// Returns the lanes that its guard lets through.
  Mask issue(const Instruction& instruction, Mask lanes) {
    ++warp_.counts.instructions;
    warp_.counts.double_arithmetic += instruction.is_double_arithmetic ? 1 : 0;
    warp_.counts.fusable_products += instruction.is_fusable ? 1 : 0;
    if (instruction.guard >= 0) {
      const Mask holds = warp_.lanes_where(instruction.guard);
      lanes &= instruction.guard_is_negated ? ~holds : holds;
    }
    if (lanes != 0 && instruction.run != nullptr) instruction.run(instruction, warp_, lanes);
    return lanes;
  }

  Warp warp_;
  std::uint64_t block_;
  std::optional<Storage> storage_;
  std::vector<Path> paths_{{0, -1, warp_.live}};
};

void run_block(const Launch& launch, std::uint64_t block, Ticks ticks, Counts& counts) {
  SharedMemory shared(launch.kernel->shared_bytes + launch.dynamic_shared_bytes, launch.device);
  const auto threads = unsigned(volume(launch.block));
  std::vector<RunningWarp> warps;
  for (unsigned first = 0; first < threads; first += warp_size) {
    const Mask live = ~Mask{0} >> (warp_size - std::min<unsigned>(threads - first, warp_size));
    warps.emplace_back(Warp{launch, counts, shared, first, live}, block);
  }
  for (ticks.block = ++clock;; ++counts.barriers) {
    ticks.block_barrier = ticks.warp_barrier = ++clock;
    const Instruction* barrier = warps[0].resume(ticks);
    for (std::size_t nth = 1; nth < warps.size(); ++nth) {
      const Instruction* other = warps[nth].resume(ticks);
      if (other == barrier) continue;
      fault("a divergent barrier between warps, at ",
            place_of(barrier != nullptr ? *barrier : *other, *launch.kernel));
    }
    if (barrier == nullptr) return;
  }
}

}  // namespace

std::string place_of(const Instruction& instruction, const Kernel& kernel) {
  return std::string(instruction.opcode) + " on line " + std::to_string(instruction.line) +
         " of the PTX of " + readable(kernel.name);
}

void Warp::synchronise() { ticks.warp_barrier = ++clock; }

void Warp::fail(const Instruction& instruction, const std::string& what) const {
  fault(what, ", at ", place_of(instruction, *launch.kernel));
}

int max_threads(const Kernel& kernel) {
  // Registers are handed out in eights, to warps in fours.
  const int registers = std::max((kernel.machine_registers + 7) / 8 * 8, 8);
  return std::min(kernel.max_threads, k80::registers / registers / 128 * 128);
}

void check_limits(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const auto check = [&](const char* what, std::uint64_t amount, std::uint64_t limit) {
    if (amount <= limit) return;
    fault("a launch of ", readable(kernel.name), " has ", amount, " ", what, ", past the limit of ",
          limit);
  };
  if (volume(launch.grid) * volume(launch.block) == 0)
    fault("a launch of ", readable(kernel.name), " has no threads");
  check("threads a block", volume(launch.block), k80::threads);
  check("threads for its registers", volume(launch.block), max_threads(kernel));
  check("threads in z", launch.block[2], k80::threads_in_z);
  check("blocks in x", launch.grid[0], k80::blocks_in_x);
  check("blocks in y or z", std::max(launch.grid[1], launch.grid[2]), k80::blocks_in_y_or_z);
  check("bytes of shared memory", kernel.shared_bytes + launch.dynamic_shared_bytes,
        k80::shared_bytes);
  check("bytes of parameters", kernel.parameter_bytes, k80::parameter_bytes);
}

void execute(const Launch& launch) {
  Counts& counts = counts_of(launch.kernel->name);
  ++counts.launches;
  counts.registers = launch.kernel->machine_registers;
  const Ticks ticks{++clock};
  for (std::uint64_t block = 0; block < volume(launch.grid); ++block) {
    run_block(launch, block, ticks, counts);
  }
}

}  // namespace ptx
