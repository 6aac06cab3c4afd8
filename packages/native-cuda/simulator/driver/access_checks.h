#pragma once

#include "driver/memory.h"

namespace simulator {

// All that the running kernel may touch.
struct Reach {
  const Card* card;
  Range stacks, shared, parameter;
};

void AllowAccess(const Reach& reach);

}  // namespace simulator
