#pragma once

// A CPU's warps. They are compiled in four files, by their numbers and models.

#include "sweep/warp/kernels.hpp"

namespace softsw::detail {

enum class CpuFile { fast, block, models, wide };

constexpr CpuFile file_of(NumberType number, Variant variant) {
  const bool is_cheap = may_fail(number) || number == NumberType::max_plus;
  if (variant > Variant::general) {
    const bool is_common = variant == Variant::warping
                               ? may_fail(number) || number == NumberType::wide_double
                               : is_cheap;
    return is_common ? CpuFile::models : CpuFile::wide;
  }
  if (is_fast_type(number)) return CpuFile::fast;
  return is_cheap ? CpuFile::block : CpuFile::wide;
}

template <CpuFile File, class Data>
bool run_from_file(const Kernel& kernel, const Data& data, const Tile& tile,
                   const Scratch& scratch) {
  bool is_done = false;
  with_warp<false>(kernel, data.pairs.rules.states, [&](auto compiled) {
    using Code = typename decltype(compiled)::Code;
    if constexpr (file_of(decltype(compiled)::number, decltype(compiled)::variant) == File &&
                  std::is_same_v<typename Code::Data, Data>) {
      const bool has_room =
          File == CpuFile::wide ||
          Code::scratch({tile.rows, tile.columns}).least <= scratch.room_for<std::byte>();
      is_done = has_room && Code::run(data, tile, scratch);
    }
  });
  return is_done;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SOFTSW_CPU_WARPS(prefix, file)                                                      \
  prefix bool run_from_file<CpuFile::file>(const Kernel&, const ForwardData&, const Tile&,  \
                                           const Scratch&);                                 \
  prefix bool run_from_file<CpuFile::file>(const Kernel&, const BackwardData&, const Tile&, \
                                           const Scratch&);
// NOLINTEND(bugprone-macro-parentheses)

SOFTSW_CPU_WARPS(extern template, fast)
SOFTSW_CPU_WARPS(extern template, block)
SOFTSW_CPU_WARPS(extern template, models)
SOFTSW_CPU_WARPS(extern template, wide)

}  // namespace softsw::detail
