#pragma once

#include "tenspool/plugin.h"

namespace tenspool::cpu {

const tsp_plugin& Plugin();

}  // namespace tenspool::cpu
