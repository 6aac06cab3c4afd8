#pragma once

#include <vector>

#include "driver/streams.h"

namespace simulator {

// A chain, since only one stream is captured at a time.
struct Graph {
  struct Node {
    CUgraphNode handle;
    Work work;
    CUfunction kernel;
  };

  void Add(Work work, CUfunction kernel);

  std::vector<Node> nodes;
};

using Graphs = Handles<Graph, CUgraph>;

}  // namespace simulator
