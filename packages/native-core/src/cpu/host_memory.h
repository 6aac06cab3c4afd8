#pragma once

#include <cstdint>

namespace tenspool::cpu {

// `bytes` is a multiple of TSP_ALIGNMENT.
void* AllocateHost(uint64_t bytes);
void FreeHost(void* address, uint64_t bytes);

}  // namespace tenspool::cpu
