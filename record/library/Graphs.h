// The kernel nodes of each executable graph, and whose a time is. Knows nothing of CUDA.
//
// A time comes with its graph's launch, its kernel and its shape. If nodes that differ only in their arguments fit it,
// it goes to none: an entry with no time is true, and one with another's is not.
#pragma once

#include "Journal.h"

#include <memory>

namespace warplint::recorder {

struct Node {
  /// In the graph that was instantiated; for a node of a child graph, that of the child.
  const void *handle;
  std::string kernel;
  Shape shape;
  Tally *tally;
  bool isEnabled = true;
};

class Graphs {
public:
  using Nodes = std::vector<Node>;

  Nodes nodesOf(const void *graph) { return graphs[graph] ? *graphs[graph] : Nodes(); }
  /// Launches that are under way keep the nodes that they had.
  void set(const void *graph, Nodes nodes) { graphs[graph] = std::make_shared<const Nodes>(std::move(nodes)); }

  void launch(const void *graph, uint32_t correlation) {
    constexpr size_t kMostKept = 1 << 18;
    const std::shared_ptr<const Nodes> &nodes = graphs[graph];
    if (!nodes)
      return;
    for (const Node &node : *nodes)
      if (node.tally && node.isEnabled)
        ++node.tally->count;
    launches[correlation] = nodes;
    if (launches.size() > kMostKept)
      launches.erase(launches.begin());
  }

  /// Null if several entries fit. Unset if no node does, as for one in the body of a conditional node.
  std::optional<Tally *> tallyFor(uint32_t correlation, const std::string &kernel, const Shape &shape) const {
    const auto launch = launches.find(correlation);
    std::optional<Tally *> found;
    if (launch != launches.end())
      for (const Node &node : *launch->second)
        if (node.isEnabled && node.shape == shape && node.kernel == kernel)
          found = found.value_or(node.tally) == node.tally ? node.tally : nullptr;
    return found;
  }

private:
  std::map<const void *, std::shared_ptr<const Nodes>> graphs;
  std::map<uint32_t, std::shared_ptr<const Nodes>> launches;
};

} // namespace warplint::recorder
