// Searches on all ranks but the first, which is left free for other work.

#include <softsw/search_mpi.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: search QUERIES TARGETS OUTPUT\n";
    return 2;
  }
  softsw::Search request{{argv[1]}, {argv[2]}, argv[3]};
  request.top = 5;

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm searchers = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 1, rank, &searchers);

  if (searchers != MPI_COMM_NULL) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const softsw::SearchSummary summary = softsw::search(request, searchers);
    if (rank == 1) std::cout << summary.hits << " hits from " << summary.ranks.size() << " ranks\n";
    MPI_Comm_free(&searchers);
  }
  MPI_Finalize();
}
