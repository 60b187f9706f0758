#pragma once

// From an opcode such as "ld.global.v2.u32" to the function that carries it out.

#include "kernel.hpp"

#include <algorithm>
#include <vector>

namespace ptx {

class Opcode {
 public:
  Word name;
  std::vector<Word> types;

  explicit Opcode(Word text) : name(text.substr(0, text.find('.'))) {
    for (text.remove_prefix(name.size()); !text.empty();) {
      const Word part = text.substr(1, text.find('.', 1) - 1);
      (bytes_of_type(part) > 0 ? types : modifiers_).push_back(part);
      text.remove_prefix(part.size() + 1);
    }
  }

  /// Whether it has this modifier, which then counts as understood.
  bool take(Word modifier) {
    const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
    if (found == modifiers_.end()) return false;
    modifiers_.erase(found);
    return true;
  }

  [[nodiscard]] bool is_understood() const { return modifiers_.empty(); }

 private:
  std::vector<Word> modifiers_;
};

/// Returns `make(T{})` for the T that a type's name stands for.
template <class Make>
Operation with_type(Word type, Make make) {
  if (type == "f32") return make(float{});
  if (type == "f64") return make(double{});
  if (type == "s8") return make(std::int8_t{});
  if (type == "s16") return make(std::int16_t{});
  if (type == "s32") return make(std::int32_t{});
  if (type == "s64") return make(std::int64_t{});
  if (type == "u8" || type == "b8") return make(std::uint8_t{});
  if (type == "u16" || type == "b16") return make(std::uint16_t{});
  if (type == "u32" || type == "b32") return make(std::uint32_t{});
  if (type == "u64" || type == "b64") return make(std::uint64_t{});
  return nullptr;
}

// Each gives null for an opcode that is not its own.

Operation arithmetic_operation(Opcode& opcode, Instruction& instruction);
Operation memory_operation(Opcode& opcode, Instruction& instruction);
Operation warp_operation(Opcode& opcode);

/// For mov between one register and a list in braces.
Operation packing_operation(const Opcode& opcode, bool unpacks);

}  // namespace ptx
