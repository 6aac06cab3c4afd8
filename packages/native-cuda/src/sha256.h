#pragma once

#include <string>
#include <string_view>

namespace tenspool::gpu {

// 64 lower-case hexadecimal digits.
std::string Sha256(std::string_view message);

}  // namespace tenspool::gpu
