// The instructions in which lanes work together: shuffles, votes and the warp's barrier.

#include "executor.hpp"
#include "opcode.hpp"

namespace ptx {
namespace {

/// The last operand names the lanes that take part. Each must be here, or have exited.
Mask members_of(const Instruction& instruction, const Warp& warp, Mask active, int lane) {
  const auto members = Mask(warp.operand(instruction, instruction.operand_count - 1)[lane]);
  if ((members & warp.live & ~active) != 0 || (members >> lane & 1) == 0) {
    warp.fail(instruction, "a divergent warp, whose lanes are not those that the mask names");
  }
  return members & active;
}

enum class Shuffle { up, down, butterfly, index };

/// The operands are the result, whether its source was in range, the value, the distance or the
/// lane, the bounds of the lane's segment, and the members.
template <Shuffle Kind>
void shuffle(const Instruction& instruction, Warp& warp, Mask active) {
  const Register values = warp.operand(instruction, 2);
  for_each_lane(active, [&](int lane) {
    const Mask members = members_of(instruction, warp, active, lane);
    const auto by = int(warp.operand(instruction, 3)[lane] & 31);
    const auto bounds = int(warp.operand(instruction, 4)[lane] & 0x1f1f);
    const int segment = bounds >> 8;
    const int limit = (lane & segment) | (bounds & 31 & ~segment);
    const std::array<int, 4> sources{lane - by, lane + by, lane ^ by,
                                     (lane & segment) | (by & ~segment)};
    const int wanted = sources[int(Kind)];
    const bool is_in_range = Kind == Shuffle::up ? wanted >= limit : wanted <= limit;
    const int source = is_in_range ? wanted : lane;
    warp.operand(instruction, 0)[lane] =
        (members >> source & 1) != 0 ? values[source] : 0x01010101U * poison;
    warp.operand(instruction, 1)[lane] = is_in_range ? 1 : 0;
  });
}

enum class Vote { all, any, ballot };

template <Vote Kind>
void vote(const Instruction& instruction, Warp& warp, Mask active) {
  const Mask holds = warp.lanes_where(instruction.operands[1]);
  for_each_lane(active, [&](int lane) {
    const Mask members = members_of(instruction, warp, active, lane);
    const Mask ayes = holds & members;
    const std::array<Mask, 3> results{Mask(ayes == members), Mask(ayes != 0), ayes};
    warp.operand(instruction, 0)[lane] = results[int(Kind)];
  });
}

void active_mask(const Instruction& instruction, Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) { warp.operand(instruction, 0)[lane] = active; });
}

void warp_barrier(const Instruction& instruction, Warp& warp, Mask active) {
  for_each_lane(active, [&](int lane) { members_of(instruction, warp, active, lane); });
  warp.synchronise();
}

}  // namespace

Operation warp_operation(Opcode& opcode) {
  if (opcode.name == "activemask") return active_mask;
  if (!opcode.take("sync")) return nullptr;
  if (opcode.name == "bar" && opcode.take("warp")) return warp_barrier;
  if (opcode.name == "shfl") {
    if (opcode.take("up")) return shuffle<Shuffle::up>;
    if (opcode.take("down")) return shuffle<Shuffle::down>;
    if (opcode.take("bfly")) return shuffle<Shuffle::butterfly>;
    if (opcode.take("idx")) return shuffle<Shuffle::index>;
  }
  if (opcode.name == "vote") {
    if (opcode.take("all")) return vote<Vote::all>;
    if (opcode.take("any")) return vote<Vote::any>;
    if (opcode.take("ballot")) return vote<Vote::ballot>;
  }
  return nullptr;
}

}  // namespace ptx
