#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CPU_WARPS(template, fast)

}  // namespace softsw::detail
