#pragma once

#include <string>

#include "tenspool/plugin.h"

namespace tenspool {

const tsp_plugin& LoadPlugin(const std::string& path);
const tsp_plugin& FindPlugin(const std::string& kind);

}  // namespace tenspool
