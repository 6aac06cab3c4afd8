#pragma once

#include <string>

#include "disk_cache.h"

namespace simulator {

// Compiles a kernel's source into the bytes of a shared object whose every memory access is checked.
std::string CompileForHost(const std::string& source);

// Returns the handle that dlopen gives.
void* OpenHostCode(const std::string& code);

// Beside the simulator, in the build folder.
tenspool::gpu::DiskCache& CompileCache();

}  // namespace simulator
