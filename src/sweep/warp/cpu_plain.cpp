#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CLIMB(template, plain)

}  // namespace softsw::detail
