#pragma once

#include "app/search/ranks.hpp"
#include "base/text.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>

namespace softsw::search_detail {

/// It talks on a copy of the communicator, so the caller's messages are never touched.
class MpiRanks : public Ranks {
 public:
  explicit MpiRanks(MPI_Comm communicator) {
    int is_started = 0;
    int is_ended = 0;
    MPI_Initialized(&is_started);
    MPI_Finalized(&is_ended);
    if (is_started == 0 || is_ended != 0) refuse("MPI is not running: call MPI_Init first");
    if (communicator == MPI_COMM_NULL ||
        MPI_Comm_dup(communicator, &communicator_) != MPI_SUCCESS) {
      refuse("the communicator is not valid");
    }
    // A rank that went on after a lost message would leave the others waiting.
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Comm_free(&communicator_); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int minimum(int value) const override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator_);
    return value;
  }
  void broadcast(std::string& bytes, int from) const override {
    move_string(bytes, [&](void* data, int count) {
      MPI_Bcast(data, count, MPI_BYTE, from, communicator_);
    });
  }
  void gather(const std::string& bytes,
              const std::function<void(const std::string&)>& take) const override {
    std::string moved = bytes;
    if (rank_ != 0) {
      return move_string(moved, [&](void* data, int count) {
        MPI_Send(data, count, MPI_BYTE, 0, 0, communicator_);
      });
    }
    take(moved);
    for (int from = 1; from < size_; ++from) {
      move_string(moved, [&](void* data, int count) {
        MPI_Recv(data, count, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE);
      });
      take(moved);
    }
  }

 private:
  /// Moves a string's size and then its bytes, in parts that MPI can count in an int.
  template <class Move>
  static void move_string(std::string& bytes, Move move) {
    std::uint64_t size = bytes.size();
    move(&size, int(sizeof size));
    bytes.resize(size);
    constexpr std::uint64_t part = 1 << 30;
    for (std::uint64_t done = 0; done < size; done += part)
      move(&bytes[done], int(std::min(part, size - done)));
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace softsw::search_detail
