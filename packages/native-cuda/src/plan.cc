#include "plan.h"

#include <string>

#include "error.h"

namespace tenspool::gpu {

Plan::Plan(Device& device, const tsp_plan_spec& spec) : device_(device) {
  std::vector<const char*> sources;
  for (size_t position = 0; position < spec.step_count; ++position) {
    const tsp_step& step = spec.steps[position];
    if (step.kind == kLaunchStep) {
      commands_.emplace_back(KernelLaunch(spec, step, device.fault_record()));
      sources.push_back(step.code);
    } else if (step.kind != kProductStep) {
      throw Error(TSP_UNIMPLEMENTED, "The GPU plugin knows no step of kind " + std::to_string(step.kind) +
                                         ". Install the plugin and Tenspool at the same version.");
    } else if (vendor::Blas* blas = device.blas()) {
      std::optional<LibraryCall> call = LibraryCall::Offer(step, *blas, device.stream());
      if (!call) continue;
      position += call->replaced_steps();
      commands_.emplace_back(std::move(*call));
    }
  }

  const auto kernels = device.kernels().Load(sources);
  auto kernel = kernels.begin();
  for (Command& command : commands_) {
    if (KernelLaunch* launch = std::get_if<KernelLaunch>(&command)) {
      launch->SetKernel(*kernel++);
      has_checks_ |= launch->has_checks();
    }
  }
  if (commands_.size() >= Replay::kMinCommands) {
    replay_.emplace(commands_, std::span(spec.slots, spec.slot_count), device.stream());
  }
}

void Plan::Run(const Bindings& bindings) {
  if (has_checks_) device_.ExpectFault();
  if (replay_) {
    replay_->Run(bindings);
  } else {
    Enqueue(commands_, bindings, device_.stream());
  }
}

}  // namespace tenspool::gpu
