#pragma once

#include <functional>

#include "driver/call.h"

namespace simulator {

using Work = std::function<void(Card&)>;

// Records the work if the stream is capturing. Otherwise it runs as late as it may: when something waits for
// it, or when the queue is full. `kernel` is set for a launch.
CUresult Submit(CUstream stream, Work work, CUfunction kernel = nullptr);

}  // namespace simulator
