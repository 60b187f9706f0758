// The instructions in which each lane computes for itself.

#include "executor.hpp"
#include "opcode.hpp"

#include <cmath>
#include <limits>

namespace ptx {
namespace {

using Bits = std::uint64_t;
using Bits32 = std::uint32_t;

template <class... Operands, class Compute, int... Nth>
Operation lanewise(Compute given, std::integer_sequence<int, Nth...> /*indices*/) {
  static const Compute compute = given;  // An Operation has no captures.
  return [](const Instruction& instruction, Warp& warp, Mask active) {
    const std::array<const Register*, sizeof...(Nth)> from{&warp.operand(instruction, Nth + 1)...};
    Register& to = warp.operand(instruction, 0);
    // Idle lanes compute too, so that this is SIMD code.
#pragma GCC ivdep
    for (Bits lane = 0; lane < warp_size; ++lane) {
      const Bits result = bits_of(compute(value_of<Operands>((*from[Nth])[lane])...));
      const Bits kept = (Bits{active} >> lane & 1) - 1;
      to[lane] = (to[lane] & kept) | (result & ~kept);
    }
  };
}

/// Applies `compute` to operands of these types.
template <class... Operands, class Compute>
Operation lanewise(Compute compute) {
  return lanewise<Operands...>(compute, std::make_integer_sequence<int, sizeof...(Operands)>());
}

/// In float, a GPU has only one NaN.
template <class T>
T canonical(T value) {
  return sizeof(T) == 4 && std::isnan(value) ? value_of<T>(0x7fffffff) : value;
}

template <class T>
Operation comparison(Opcode& opcode) {
  if (opcode.take("eq")) return lanewise<T, T>([](T a, T b) { return a == b; });
  if (opcode.take("ne")) return lanewise<T, T>([](T a, T b) { return a < b || a > b; });
  if (opcode.take("lt")) return lanewise<T, T>([](T a, T b) { return a < b; });
  if (opcode.take("le")) return lanewise<T, T>([](T a, T b) { return a <= b; });
  if (opcode.take("gt")) return lanewise<T, T>([](T a, T b) { return a > b; });
  if (opcode.take("ge")) return lanewise<T, T>([](T a, T b) { return a >= b; });
  return nullptr;
}

/// Those that also hold for NaN, and the tests for it.
template <class T>
Operation unordered_comparison(Opcode& opcode) {
  if (opcode.take("equ")) return lanewise<T, T>([](T a, T b) { return !(a < b || a > b); });
  if (opcode.take("neu")) return lanewise<T, T>([](T a, T b) { return a != b; });
  if (opcode.take("ltu")) return lanewise<T, T>([](T a, T b) { return !(a >= b); });
  if (opcode.take("leu")) return lanewise<T, T>([](T a, T b) { return !(a > b); });
  if (opcode.take("gtu")) return lanewise<T, T>([](T a, T b) { return !(a <= b); });
  if (opcode.take("geu")) return lanewise<T, T>([](T a, T b) { return !(a < b); });
  if (opcode.take("nan")) return lanewise<T, T>([](T a, T b) { return std::isunordered(a, b); });
  if (opcode.take("num")) return lanewise<T, T>([](T a, T b) { return !std::isunordered(a, b); });
  return comparison<T>(opcode);
}

/// A card may be 2 ulp off. So that no test relies on better, this is one up or down by turns.
float approximate_exp2(float power) {
  const float nearest = std::exp2(power);
  if (!std::isnormal(nearest)) return nearest < 1 ? 0 : canonical(nearest);
  if (power == std::floor(power)) return nearest;
  return std::nextafter(nearest, bits_of(nearest) % 2 == 0 ? 0 : 2 * nearest);
}

template <class T>
Operation real_operation(Opcode& opcode, Instruction& instruction) {
  const Word name = opcode.name;
  instruction.is_fusable = !opcode.take("rn") && name == "mul";
  if (name == "setp") return unordered_comparison<T>(opcode);
  if (name == "add") return lanewise<T, T>([](T a, T b) { return canonical(a + b); });
  if (name == "sub") return lanewise<T, T>([](T a, T b) { return canonical(a - b); });
  if (name == "mul") return lanewise<T, T>([](T a, T b) { return canonical(a * b); });
  if (name == "div") return lanewise<T, T>([](T a, T b) { return canonical(a / b); });
  if (name == "min") return lanewise<T, T>([](T a, T b) { return std::fmin(a, b); });
  if (name == "max") return lanewise<T, T>([](T a, T b) { return std::fmax(a, b); });
  if (name == "neg") return lanewise<T>([](T a) { return -a; });
  if (name == "abs") return lanewise<T>([](T a) { return std::abs(a); });
  if (name == "fma") {
    return lanewise<T, T, T>([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
  }
  if (name == "ex2" && sizeof(T) == 4 && opcode.take("approx")) {
    if (opcode.take("ftz")) return lanewise<float>(approximate_exp2);
    // For a subnormal result, a GPU squares that of half the power.
    return lanewise<float>([](float a) {
      return a < -126 ? approximate_exp2(a / 2) * approximate_exp2(a / 2) : approximate_exp2(a);
    });
  }
  if (name == "rcp" && sizeof(T) == 8 && opcode.take("approx") && opcode.take("ftz")) {
    constexpr Bits upper = ~Bits{UINT32_MAX};
    return lanewise<Bits>([](Bits a) { return bits_of(1 / value_of<double>(a & upper)) & upper; });
  }
  return name == "rcp" ? lanewise<T>([](T a) { return canonical(1 / a); }) : nullptr;
}

template <class T>
Operation product(Opcode& opcode) {
  using Wider = std::conditional_t<std::is_signed_v<T>, std::int64_t, Bits>;
  __extension__ using Widest = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  if (opcode.name == "mad") {
    if (opcode.take("wide")) {
      return lanewise<T, T, Bits>([](T a, T b, Bits c) { return Bits(Wider{a}) * Wider{b} + c; });
    }
    const auto low = [](Bits a, Bits b, Bits c) { return a * b + c; };
    return opcode.take("lo") ? lanewise<Bits, Bits, Bits>(low) : nullptr;
  }
  if (opcode.take("lo")) return lanewise<Bits, Bits>([](Bits a, Bits b) { return a * b; });
  if (opcode.take("wide"))
    return lanewise<T, T>([](T a, T b) { return Bits(Wider{a}) * Wider{b}; });
  const auto high = [](T a, T b) { return T(Widest{a} * b >> 8 * sizeof(T)); };
  return opcode.take("hi") ? lanewise<T, T>(high) : nullptr;
}

template <class T>
T shifted_right(T a, Bits32 by) {
  constexpr Bits32 width = 8 * sizeof(T);
  return by < width ? T(a >> by) : T(T(a >> (width - 1)) >> 1);
}

Bits shifted_left(Bits a, Bits32 by) { return by < 64 ? a << by : 0; }

template <class T>
Operation bit_operation(Word name) {
  constexpr Bits32 width = 8 * sizeof(T);
  if (name == "shl")
    return lanewise<Bits, Bits32>([](Bits a, Bits32 b) { return shifted_left(a, b); });
  if (name == "shr") return lanewise<T, Bits32>([](T a, Bits32 b) { return shifted_right(a, b); });
  if (name == "bfe") {
    return lanewise<T, Bits32, Bits32>([](T a, Bits32 first, Bits32 count) {
      const Bits32 spare = count < width ? width - count : 0;
      return count == 0 ? T{0}
                        : shifted_right(T(shifted_left(shifted_right(a, first), spare)), spare);
    });
  }
  if (name == "bfi") {
    return lanewise<Bits, Bits, Bits32, Bits32>([](Bits a, Bits b, Bits32 first, Bits32 count) {
      const Bits field = shifted_left(shifted_left(1, count) - 1, first);
      return (b & ~field) | (shifted_left(a, first) & field);
    });
  }
  return nullptr;
}

/// Idle lanes may hold anything, and a GPU does not trap.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return T(-1);
  return std::is_signed_v<T> && b == T(-1) ? T(0 - Bits(a)) : T(a / b);
}

template <class T>
Operation integer_operation(Opcode& opcode) {
  const Word name = opcode.name;
  if (name == "setp") return comparison<T>(opcode);
  if (name == "mul" || name == "mad") return product<T>(opcode);
  if (name == "add") return lanewise<Bits, Bits>([](Bits a, Bits b) { return a + b; });
  if (name == "sub") return lanewise<Bits, Bits>([](Bits a, Bits b) { return a - b; });
  if (name == "neg") return lanewise<Bits>([](Bits a) { return 0 - a; });
  if (name == "abs") return lanewise<T>([](T a) { return a > 0 ? Bits(a) : 0 - Bits(a); });
  if (name == "min") return lanewise<T, T>([](T a, T b) { return std::min(a, b); });
  if (name == "max") return lanewise<T, T>([](T a, T b) { return std::max(a, b); });
  if (name == "div") return lanewise<T, T>([](T a, T b) { return quotient(a, b); });
  if (name == "rem") return lanewise<T, T>([](T a, T b) { return a - Bits(quotient(a, b)) * b; });
  return bit_operation<T>(name);
}

/// Those to which the type makes no difference. A predicate is its lowest bit.
Operation untyped_operation(Word name, Word type) {
  if (name == "mov" && type == "pred") return lanewise<Bits>([](Bits a) { return a & 1; });
  if (name == "mov") return lanewise<Bits>([](Bits a) { return a; });
  if (name == "not") return lanewise<Bits>([](Bits a) { return ~a; });
  if (name == "and") return lanewise<Bits, Bits>([](Bits a, Bits b) { return a & b; });
  if (name == "or") return lanewise<Bits, Bits>([](Bits a, Bits b) { return a | b; });
  if (name == "xor") return lanewise<Bits, Bits>([](Bits a, Bits b) { return a ^ b; });
  const auto choice = [](Bits a, Bits b, Bits c) { return (c & 1) != 0 ? a : b; };
  return name == "selp" ? lanewise<Bits, Bits, Bits>(choice) : nullptr;
}

/// Each hexadecimal digit picks one of the eight bytes, or with its top bit that byte's sign.
Bits permuted(Bits32 low, Bits32 high, Bits32 digits) {
  Bits result = 0;
  for (int nth = 0; nth < 4; ++nth, digits >>= 4) {
    const Bits byte = (Bits{high} << 32 | low) >> 8 * (digits & 7) & 255;
    result |= ((digits & 8) == 0 ? byte : byte / 128 * 255) << 8 * nth;
  }
  return result;
}

/// From a real to an integer, nvcc's casts round toward 0. No other rounding is needed.
template <class To, class From>
Operation conversion(Opcode& opcode) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    const auto saturated = [](From a) {
      if (a >= From(Limits::max())) return Limits::max();
      return a > From(Limits::min()) ? To(a) : Limits::min();
    };
    return opcode.take("rzi") ? lanewise<From>(saturated) : nullptr;
  } else {
    if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, From>) {
      if (opcode.take("rni")) return lanewise<From>([](From a) { return std::nearbyint(a); });
    }
    opcode.take("rn");
    return lanewise<From>([](From a) { return To(a); });
  }
}

/// Between one register and its two halves.
template <int Half>
Operation packing_of(bool unpacks) {
  static constexpr Bits low_half = (Bits{1} << Half) - 1;
  if (!unpacks) {
    return lanewise<Bits, Bits>(
        [](Bits low, Bits high) { return high << Half | (low & low_half); });
  }
  return [](const Instruction& instruction, Warp& warp, Mask active) {
    for_each_lane(active, [&](int lane) {
      const Bits both = warp.operand(instruction, 2)[lane];
      warp.operand(instruction, 0)[lane] = both & low_half;
      warp.operand(instruction, 1)[lane] = both >> Half & low_half;
    });
  };
}

}  // namespace

Operation arithmetic_operation(Opcode& opcode, Instruction& instruction) {
  if (opcode.types.empty()) return nullptr;
  if (const Operation untyped = untyped_operation(opcode.name, opcode.types[0])) return untyped;
  if (opcode.name == "prmt") {
    return lanewise<Bits32, Bits32, Bits32>([](auto... each) { return permuted(each...); });
  }
  const Operation operation = with_type(opcode.types[0], [&](auto first) {
    using T = decltype(first);
    if (opcode.name == "cvt") {
      return with_type(opcode.types[1],
                       [&](auto from) { return conversion<T, decltype(from)>(opcode); });
    }
    if constexpr (std::is_floating_point_v<T>) {
      return real_operation<T>(opcode, instruction);
    } else if constexpr (sizeof(T) > 1) {
      return integer_operation<T>(opcode);
    } else {
      return Operation{};
    }
  });
  instruction.is_double_arithmetic =
      operation != nullptr && (opcode.types.front() == "f64" || opcode.types.back() == "f64");
  return operation;
}

Operation packing_operation(const Opcode& opcode, bool unpacks) {
  if (opcode.types[0] == "b64") return packing_of<32>(unpacks);
  return opcode.types[0] == "b32" ? packing_of<16>(unpacks) : nullptr;
}

}  // namespace ptx
