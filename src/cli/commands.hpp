#pragma once

// What the command line can ask for.

#include "cli/settings.hpp"

namespace softsw::cli {

void run_matrix(const MatrixFlags& flags, const Settings& settings);
void run_reference(const Settings& settings);

}  // namespace softsw::cli
