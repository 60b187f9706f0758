#include <softsw/search_mpi.hpp>

#include "app/search/driver.hpp"
#include "app/search/mpi_ranks.hpp"

softsw::SearchSummary softsw::search(const Search& request, MPI_Comm communicator) {
  return search_detail::run(request, search_detail::MpiRanks(communicator));
}
