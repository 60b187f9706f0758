#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CLIMB(template, fast)

}  // namespace softsw::detail
