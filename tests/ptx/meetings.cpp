// Lanes that part at a branch meet again at its immediate post-dominator: the first instruction
// that every way from there to the end must pass. The algorithm is Cooper, Harvey and Kennedy's.

#include "kernel.hpp"

namespace ptx {
namespace {

using Edges = std::vector<std::vector<int>>;

/// A trap leads nowhere, so it does not keep lanes apart.
Edges successors_of(const std::vector<Instruction>& code) {
  const int last = int(code.size()) - 1;
  Edges successors(code.size());
  for (int at = 0; at < last; ++at) {
    const Instruction& instruction = code[at];
    const bool leaves = instruction.flow == Flow::branch || instruction.flow == Flow::exit;
    if (instruction.flow == Flow::branch) successors[at].push_back(instruction.target);
    if (instruction.flow == Flow::exit && instruction.run == nullptr)
      successors[at].push_back(last);
    if (!leaves || instruction.guard >= 0) successors[at].push_back(at + 1);
  }
  return successors;
}

/// The post-order of a search that goes backwards from the last instruction.
std::vector<int> order_from_end(const Edges& successors) {
  Edges unvisited(successors.size());
  for (std::size_t at = 0; at < successors.size(); ++at) {
    for (const int next : successors[at]) unvisited[next].push_back(int(at));
  }
  std::vector<bool> is_seen(successors.size());
  std::vector<int> order;
  for (std::vector<int> path{int(successors.size()) - 1}; !path.empty();) {
    std::vector<int>& before = unvisited[path.back()];
    if (before.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!is_seen[before.back()]) path.push_back(before.back());
    is_seen[before.back()] = true;
    before.pop_back();
  }
  return order;
}

}  // namespace

void find_meetings(std::vector<Instruction>& code) {
  const Edges successors = successors_of(code);
  const std::vector<int> order = order_from_end(successors);
  std::vector<int> rank(code.size());
  for (std::size_t nth = 0; nth < order.size(); ++nth) rank[order[nth]] = int(nth);
  for (Instruction& instruction : code) instruction.meeting = -1;
  code.back().meeting = order.back();

  const auto common = [&](int a, int b) {
    while (a != b) (rank[a] < rank[b] ? a : b) = code[rank[a] < rank[b] ? a : b].meeting;
    return a;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto at = order.rbegin() + 1; at != order.rend(); ++at) {
      int meeting = -1;
      for (const int next : successors[*at]) {
        if (code[next].meeting >= 0) meeting = meeting < 0 ? next : common(meeting, next);
      }
      has_changed |= std::exchange(code[*at].meeting, meeting) != meeting;
    }
  }
}

}  // namespace ptx
