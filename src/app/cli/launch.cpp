#include "app/cli/launch.hpp"

#if SOFTSW_HAS_MPI
#include "app/io/digest.hpp"
#include "app/search/mpi_ranks.hpp"
#include "base/text.hpp"

#include <sched.h>
#endif

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace softsw::cli {
namespace {

/// mpirun's variables come first, since it may itself run under srun.
long from_environment(std::initializer_list<const char*> names, long otherwise) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return otherwise;
}

/// A batch script has SLURM_NTASKS too, but is one process.
long copies() {
  return from_environment({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}, 1);
}

[[noreturn]] void refuse_copies(const std::string& cause) {
  refuse("it was started as ", copies(),
         " copies, each of which would do the whole search: ", cause);
}

}  // namespace

bool is_first_rank() {
  return copies() <= 1 ||
         from_environment({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}, 0) == 0;
}

#if SOFTSW_HAS_MPI

namespace {

jobs::Neighbours find_neighbours() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const auto colour = int(io::digest({reinterpret_cast<const char*>(&cores), sizeof cores}) / 2);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm alike = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_split(node, colour, 0, &alike);
  jobs::Neighbours neighbours;
  MPI_Comm_rank(node, &neighbours.rank);
  MPI_Comm_size(node, &neighbours.count);
  MPI_Comm_size(alike, &neighbours.on_same_cores);
  MPI_Comm_free(&alike);
  MPI_Comm_free(&node);
  return neighbours;
}

}  // namespace

Launch::Launch() {
  if (copies() <= 1 && std::getenv("PMIX_RANK") == nullptr) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < copies()) {
    MPI_Finalize();
    refuse_copies("the launcher does not suit this MPI. Use its own mpirun, or srun --mpi=pmix");
  }
  ranks_ = std::make_unique<search_detail::MpiRanks>(MPI_COMM_WORLD);
  neighbours_ = find_neighbours();
}

Launch::~Launch() {
  ranks_.reset();
  int is_started = 0;
  MPI_Initialized(&is_started);
  if (is_started != 0) MPI_Finalize();
}

#else

Launch::Launch() {
  if (copies() > 1) refuse_copies("this build has no MPI. Start one, or build with MPI");
}

Launch::~Launch() = default;

#endif

}  // namespace softsw::cli
