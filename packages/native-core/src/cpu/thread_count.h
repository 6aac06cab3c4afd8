#pragma once

namespace tenspool::cpu {

// TENSPOOL_THREADS if it is set, and otherwise what the affinity mask and the cgroup's quota allow.
int ThreadCount();

}  // namespace tenspool::cpu
