#include <softsw/path.hpp>

#include <algorithm>

namespace softsw {

std::string to_cigar(std::string_view steps) {
  std::string cigar;
  while (!steps.empty()) {
    const std::size_t run = std::min(steps.find_first_not_of(steps.front()), steps.size());
    cigar += std::to_string(run) + steps.front();
    steps.remove_prefix(run);
  }
  return cigar;
}

}  // namespace softsw
