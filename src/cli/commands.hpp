#pragma once

// What the command line can ask for. This header is free of Kokkos, and its users of CLI11, so that
// no file pays to compile both.

#include "cli/settings.hpp"

#include <string>
#include <vector>

namespace softsw::cli {

void run_matrix(const MatrixFiles& files, const Settings& settings);

Settings reference_settings();
void run_reference(const Settings& settings);

/// The back ends of this build, the default one first.
std::vector<std::string> backend_names();
std::string version_text();

}  // namespace softsw::cli
