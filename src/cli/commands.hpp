#pragma once

// What the command line can ask for.

#include "cli/settings.hpp"

namespace softsw::cli {

void run_matrix(const MatrixFlags& flags, const Settings& settings);
void run_align(const AlignFlags& flags, const Settings& settings);
void run_reference(const NoFlags& flags, const Settings& settings);

}  // namespace softsw::cli
