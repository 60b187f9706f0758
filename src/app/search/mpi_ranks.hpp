#pragma once

#include "app/search/ranks.hpp"

#include <mpi.h>

namespace softsw::search_detail {

/// It talks on a copy of the communicator, so the caller's messages are never touched.
class MpiRanks : public Ranks {
 public:
  explicit MpiRanks(MPI_Comm communicator);
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int minimum(int value) const override;
  void broadcast(std::string& bytes, int from) const override;
  void gather(const std::string& bytes,
              const std::function<void(const std::string&)>& take) const override;

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace softsw::search_detail
