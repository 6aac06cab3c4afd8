#pragma once

#include "driver/call.h"
#include "driver/memory.h"
#include "kernel/interface.h"

namespace simulator {

constexpr unsigned kMaxThreadsPerBlock = 1024;

// Runs the blocks one after another, each thread on a fiber until it meets a barrier or a shuffle.
CUresult RunGrid(const Card& card, const SimulatedKernel& kernel, dim3 grid, dim3 block,
                 const void* parameter);

// From within a thread: abandons the launch.
[[noreturn]] void FaultThread(CUresult error, const char* what);

}  // namespace simulator
