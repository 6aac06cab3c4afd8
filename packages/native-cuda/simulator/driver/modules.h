#pragma once

#include "driver/streams.h"

namespace simulator {

// Checks a launch against the limits of a real card, and copies its parameter.
Work PrepareLaunch(const CUDA_KERNEL_NODE_PARAMS& launch);

}  // namespace simulator
