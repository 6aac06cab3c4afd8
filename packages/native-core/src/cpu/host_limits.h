#pragma once

#include <cstdint>

namespace tenspool::cpu {

// TENSPOOL_THREADS if it is set, and otherwise what the affinity mask and the cgroup's quota allow.
int ThreadCount();

// How many more bytes this process can touch before the system or its cgroup kills it.
uint64_t AvailableMemory();

}  // namespace tenspool::cpu
