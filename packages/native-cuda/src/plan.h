#pragma once

#include <optional>
#include <vector>

#include "command.h"
#include "device.h"
#include "replay.h"
#include "tenspool/plugin.h"

namespace tenspool::gpu {

// A program's steps, with every choice made and every kernel loaded, so that a run allocates nothing.
class Plan {
 public:
  Plan(Device& device, const tsp_plan_spec& spec);

  void Run(const Bindings& bindings);

 private:
  Device& device_;
  std::vector<Command> commands_;
  bool has_checks_ = false;
  std::optional<Replay> replay_;
};

}  // namespace tenspool::gpu
