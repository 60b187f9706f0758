// The instructions that touch memory, and the checks on each access.

#include "executor.hpp"
#include "opcode.hpp"

namespace ptx {
namespace {

// A generic address in one of these 4 GB is in the block's, or the thread's, own memory.
constexpr std::uint64_t shared_window = 0x4000'0000'0000;
constexpr std::uint64_t local_window = 0x4100'0000'0000;

enum class Use { read, write, atomic };

/// One instruction's accesses, lane after lane.
class Accesses {
 public:
  Accesses(const Instruction& instruction, Warp& warp, int operand, unsigned bytes, Use use)
      : instruction_(instruction),
        warp_(warp),
        addresses_(warp.operand(instruction, operand)),
        bytes_(bytes),
        use_(use) {}

  /// Checks a lane's access, and returns where its bytes lie.
  std::byte* of(int lane) {
    std::uint64_t address = (addresses_[lane] + instruction_.offset) & instruction_.address_bits;
    if ((address & (bytes_ - 1)) != 0) fail("a misaligned access", lane);
    Space space = instruction_.space;
    if (space == Space::generic) {
      const std::uint64_t window = address >> 32 << 32;
      if (window == shared_window) space = Space::shared;
      if (window == local_window) space = Space::local;
      if (space != Space::generic) address -= window;
    }
    const Kernel& kernel = *warp_.launch.kernel;
    if (space == Space::local) {
      check_bounds(address + bytes_ <= unsigned(kernel.local_bytes), address, "local", lane);
      return warp_.local + lane * kernel.local_bytes + address;
    }
    if (space == Space::parameter) {
      check_bounds(address + bytes_ <= unsigned(kernel.parameter_bytes), address, "parameter",
                   lane);
      return const_cast<std::byte*>(&warp_.launch.parameters[address]);
    }
    if (space == Space::shared) {
      check_bounds(warp_.shared.holds(address, bytes_), address, "shared", lane);
      if (use_ != Use::write && !warp_.shared.is_written(address, bytes_))
        fail("a read of shared memory that nothing has written", lane);
      warp_.shared.note_written(address, bytes_);
      return watched(warp_.shared, address, lane);
    }
    return in_global_memory(address, lane);
  }

 private:
  [[noreturn]] void fail(const std::string& what, int lane) const {
    warp_.fail(instruction_, what + " by thread " + std::to_string(warp_.first_thread + lane));
  }

  void check_bounds(bool is_within, std::uint64_t address, const char* space, int lane) const {
    if (is_within && std::int64_t(address) >= 0) return;
    fail(std::string("an access out of bounds in ") + space + " memory", lane);
  }

  std::byte* in_global_memory(std::uint64_t address, int lane) {
    if (region_ == nullptr || !region_->holds(address, bytes_)) {
      region_ = find_region(address, bytes_);
      check_bounds(region_ != nullptr, address, "global", lane);
      if (region_->device != Region::on_host && region_->device != warp_.launch.device) {
        fail("an access to another GPU's memory", lane);
      }
    }
    const std::uint64_t sector = address / 32;
    // Most often it is the last one, or beyond all of them.
    auto* end = sectors_.begin() + sector_count_;
    if (sector > highest_sector_ ||
        (sector != end[-1] && std::find(sectors_.begin(), end, sector) == end)) {
      highest_sector_ = std::max(highest_sector_, sector);
      sectors_[sector_count_++] = sector;
      ++warp_.counts.sectors;
    }
    return watched(*region_, address, lane);
  }

  std::byte* watched(const Region& region, std::uint64_t address, int lane) {
    // After two readers of one place, a third changes nothing.
    repeats_ = address == last_address_ ? repeats_ + 1 : 0;
    last_address_ = address;
    if (use_ == Use::atomic || (use_ == Use::read && repeats_ > 1)) return region.at(address);
    const unsigned bytes = bytes_ < 4 ? ((1U << bytes_) - 1) << address % 4 : 15;
    for (std::uint64_t word = address; word < address + bytes_; word += 4) {
      if (region.history(word).add(warp_.ticks, warp_.first_thread + lane, bytes,
                                   use_ == Use::write))
        continue;
      fail(&region == &warp_.shared ? "a race in shared memory" : "a race in global memory", lane);
    }
    return region.at(address);
  }

  const Instruction& instruction_;
  Warp& warp_;
  const Register& addresses_;
  unsigned bytes_;
  Use use_;
  const Region* region_ = nullptr;
  std::uint64_t last_address_ = UINT64_MAX;
  int repeats_ = 0;
  std::array<std::uint64_t, warp_size> sectors_;
  int sector_count_ = 0;
  std::uint64_t highest_sector_ = 0;
};

/// A vector has an operand for each of its items.
template <class T>
void load(const Instruction& instruction, Warp& warp, Mask active) {
  const int items = instruction.operand_count - 1;
  Accesses accesses(instruction, warp, items, items * sizeof(T), Use::read);
  for_each_lane(active, [&](int lane) {
    const std::byte* from = accesses.of(lane);
    for (int item = 0; item < items; ++item) {
      T value;
      std::memcpy(&value, from + item * sizeof value, sizeof value);
      warp.operand(instruction, item)[lane] = bits_of(value);
    }
  });
}

template <class T>
void store(const Instruction& instruction, Warp& warp, Mask active) {
  const int items = instruction.operand_count - 1;
  Accesses accesses(instruction, warp, 0, items * sizeof(T), Use::write);
  for_each_lane(active, [&](int lane) {
    std::byte* to = accesses.of(lane);
    for (int item = 0; item < items; ++item) {
      std::memcpy(to + item * sizeof(T), &warp.operand(instruction, item + 1)[lane], sizeof(T));
    }
  });
}

template <class T>
void compare_and_swap(const Instruction& instruction, Warp& warp, Mask active) {
  Accesses accesses(instruction, warp, 1, sizeof(T), Use::atomic);
  for_each_lane(active, [&](int lane) {
    std::byte* place = accesses.of(lane);
    std::uint64_t old = 0;
    std::memcpy(&old, place, sizeof(T));
    if (std::memcmp(place, &warp.operand(instruction, 2)[lane], sizeof(T)) == 0) {
      std::memcpy(place, &warp.operand(instruction, 3)[lane], sizeof(T));
    }
    warp.operand(instruction, 0)[lane] = old;
  });
}

void add_offset(const Instruction& instruction, Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) {
    warp.operand(instruction, 0)[lane] = warp.operand(instruction, 1)[lane] + instruction.offset;
  });
}

Space space_of(Opcode& opcode) {
  if (opcode.take("global") || opcode.take("const")) return Space::global;
  if (opcode.take("shared")) return Space::shared;
  if (opcode.take("local")) return Space::local;
  return opcode.take("param") ? Space::parameter : Space::generic;
}

}  // namespace

Operation memory_operation(Opcode& opcode, Instruction& instruction) {
  const Word name = opcode.name;
  // Accesses happen in one order here, so a fence has nothing to do.
  if (name == "membar" && (opcode.take("cta") || opcode.take("gl"))) {
    return [](const Instruction& /*instruction*/, Warp& /*warp*/, Mask /*active*/) {};
  }
  if (name != "cvta" && name != "ld" && name != "st" && name != "atom") return nullptr;
  instruction.space = space_of(opcode);
  if (name == "cvta") {
    if (instruction.space == Space::shared) instruction.offset = shared_window;
    if (instruction.space == Space::local) instruction.offset = local_window;
    if (opcode.take("to")) instruction.offset = -instruction.offset;
    return add_offset;
  }
  // A volatile access races like any other.
  for (const char* modifier : {"v2", "v4", "nc", "volatile"}) opcode.take(modifier);
  return with_type(opcode.types[0], [&](auto item) -> Operation {
    using T = decltype(item);
    if (name == "atom") return opcode.take("cas") ? compare_and_swap<T> : nullptr;
    return name == "ld" ? load<T> : store<T>;
  });
}

}  // namespace ptx
