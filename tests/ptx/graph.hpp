#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <set>
#include <vector>

namespace ptx {

/// Work, and the order that it must keep.
struct Graph {
  struct Node {
    std::function<void()> work;
    std::vector<const Node*> after;
  };

  /// The newest first.
  std::list<Node> nodes;
  /// What lives as long as it does.
  std::vector<std::shared_ptr<void>> held;

  /// Visits a node after all those that it follows, each once.
  template <class Visit>
  // NOLINTNEXTLINE(misc-no-recursion)
  static void visit_up_to(const Node& node, std::set<const Node*>& seen, Visit visit) {
    if (!seen.insert(&node).second) return;
    for (const Node* earlier : node.after) visit_up_to(*earlier, seen, visit);
    visit(node);
  }
};

/// What a handle points to. An instantiated graph shares it, and so does its queued work.
using SharedGraph = std::shared_ptr<Graph>;

template <class Handle>
SharedGraph& graph_of(Handle handle) {
  return *reinterpret_cast<SharedGraph*>(handle);
}

}  // namespace ptx
