#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CPU_WARPS(template, models)

}  // namespace softsw::detail
