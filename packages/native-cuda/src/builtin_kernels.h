// The kernels that were compiled when the plugin was built.
#pragma once

#include <optional>
#include <string>

namespace tenspool::gpu {

// One image that holds them all, for each of the targets.
const void* BuiltinImage();
const char* BuiltinTargets();

// The kernel's name in that image, given the SHA-256 of its source.
std::optional<std::string> BuiltinKernelName(const std::string& digest);

}  // namespace tenspool::gpu
