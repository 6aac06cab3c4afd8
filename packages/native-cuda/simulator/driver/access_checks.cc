// The hooks that GCC's address and alignment sanitizers call from a kernel's code.
#include "driver/access_checks.h"

#include <algorithm>

#include "driver/grid.h"

namespace simulator {
namespace {

Reach allowed;
// A kernel touches few allocations, and searching all of them on each access would dominate its time.
Range recent[8];
size_t next_recent = 0;

void CheckOffStack(uintptr_t address, size_t bytes) {
  const auto holds = [&](const Range& range) { return range.Holds(address, bytes); };
  if (std::ranges::any_of(recent, holds) || holds(allowed.shared) || holds(allowed.parameter)) return;
  const Range allocation = AllocationAt(*allowed.card, address);
  if (!holds(allocation))
    FaultThread(CUDA_ERROR_ILLEGAL_ADDRESS, "touched memory outside the card's allocations");
  recent[next_recent++ % std::size(recent)] = allocation;
}

inline void Check(uintptr_t address, size_t bytes) {
  if (!allowed.stacks.Holds(address, bytes)) CheckOffStack(address, bytes);
}

}  // namespace

void AllowAccess(const Reach& reach) {
  allowed = reach;
  std::ranges::fill(recent, Range{});
}

}  // namespace simulator

#define SIMULATOR_HOOKS(size)                                                              \
  void __asan_load##size##_noabort(uintptr_t address) { simulator::Check(address, size); } \
  void __asan_store##size##_noabort(uintptr_t address) { simulator::Check(address, size); }

extern "C" {
SIMULATOR_HOOKS(1)
SIMULATOR_HOOKS(2)
SIMULATOR_HOOKS(4)
SIMULATOR_HOOKS(8)
SIMULATOR_HOOKS(16)
void __asan_loadN_noabort(uintptr_t address, size_t bytes) { simulator::Check(address, bytes); }
void __asan_storeN_noabort(uintptr_t address, size_t bytes) { simulator::Check(address, bytes); }
void __ubsan_handle_type_mismatch_v1(void*, void*) {
  simulator::FaultThread(CUDA_ERROR_MISALIGNED_ADDRESS, "used a misaligned address");
}
}
