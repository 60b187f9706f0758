#pragma once

#include <softsw/search.hpp>

#include <mpi.h>

namespace softsw {

/// Collective: every rank of `communicator` calls it, with MPI and Kokkos running. Rank 0 writes
/// the files. If any rank fails, all throw the same Error.
SearchSummary search(const Search& request, MPI_Comm communicator);

}  // namespace softsw
