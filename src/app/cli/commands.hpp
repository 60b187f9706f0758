#pragma once

// What the command line can ask for.

#include "app/cli/settings.hpp"

namespace softsw::cli {

inline constexpr int exit_refused = 1;
inline constexpr int exit_misused = 2;
/// As if by SIGTERM.
inline constexpr int exit_stopped = 143;

// Each returns the exit status, or throws a refusal.

int run_align(const AlignFlags& flags, const Settings& settings);
int run_fasta(const FastaFlags& flags, const Settings& settings);
int run_matrix(const MatrixFlags& flags, const Settings& settings);
int run_reference(const ReferenceFlags& flags, const Settings& settings);
int run_search(const SearchFlags& flags, const Settings& settings);

}  // namespace softsw::cli
