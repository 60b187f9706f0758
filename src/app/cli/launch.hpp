#pragma once

// How this process was started: alone, or as one rank of mpirun or srun.

#include "app/call/session.hpp"
#include "app/search/ranks.hpp"

#include <memory>

namespace softsw::cli {

/// By the launcher's environment. It is true when there is no launcher.
bool is_first_rank();

/// Keeps MPI running, if there is a launcher. Refuses copies that cannot reach each other.
class Launch {
 public:
  Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  [[nodiscard]] const search_detail::Ranks& ranks() const { return *ranks_; }
  [[nodiscard]] const jobs::Neighbours& neighbours() const { return neighbours_; }

 private:
  std::unique_ptr<search_detail::Ranks> ranks_ = std::make_unique<search_detail::Ranks>();
  jobs::Neighbours neighbours_;
};

}  // namespace softsw::cli
