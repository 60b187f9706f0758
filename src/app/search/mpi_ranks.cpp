#include "app/search/mpi_ranks.hpp"

#include "app/search/driver.hpp"

#include <softsw/search_mpi.hpp>

#include <algorithm>
#include <cstdint>

namespace softsw {
namespace search_detail {
namespace {

/// Moves a string's size and then its bytes, in parts that MPI can count in an int.
template <class Move>
void move_string(std::string& bytes, Move move) {
  std::uint64_t size = bytes.size();
  move(&size, int(sizeof size));
  bytes.resize(size);
  constexpr std::uint64_t part = 1 << 30;
  for (std::uint64_t done = 0; done < size; done += part)
    move(&bytes[done], int(std::min(part, size - done)));
}

}  // namespace

MpiRanks::MpiRanks(MPI_Comm communicator) {
  int is_started = 0;
  int is_ended = 0;
  MPI_Initialized(&is_started);
  MPI_Finalized(&is_ended);
  if (is_started == 0 || is_ended != 0) throw Error("MPI is not running: call MPI_Init first");
  if (communicator == MPI_COMM_NULL || MPI_Comm_dup(communicator, &communicator_) != MPI_SUCCESS) {
    throw Error("the communicator is not valid");
  }
  // A rank that went on after a lost message would leave the others waiting.
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
}

MpiRanks::~MpiRanks() { MPI_Comm_free(&communicator_); }

int MpiRanks::minimum(int value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator_);
  return value;
}

void MpiRanks::broadcast(std::string& bytes, int from) const {
  move_string(
      bytes, [&](void* data, int count) { MPI_Bcast(data, count, MPI_BYTE, from, communicator_); });
}

void MpiRanks::gather(const std::string& bytes,
                      const std::function<void(const std::string&)>& take) const {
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

}  // namespace search_detail

SearchSummary search(const Search& request, MPI_Comm communicator) {
  return search_detail::run(request, search_detail::MpiRanks(communicator));
}

}  // namespace softsw
