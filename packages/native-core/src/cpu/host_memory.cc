#include "cpu/host_memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "core/error.h"
#include "cpu/host_limits.h"
#include "tenspool/plugin.h"

namespace tenspool::cpu {
namespace {

// Larger blocks are mapped, so that freeing one really gives it back. AddressSanitizer watches only the heap.
#ifdef __SANITIZE_ADDRESS__
constexpr uint64_t kMappedFrom = 1 << 30;
#else
constexpr uint64_t kMappedFrom = 128 << 10;
#endif

// Linux promises more than it has, and kills whoever then touches it. Asking costs less than this many pages.
constexpr uint64_t kCheckedFrom = 4 << 20;

void* Map(uint64_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  madvise(address, bytes, MADV_HUGEPAGE);
  return address;
}

}  // namespace

void* AllocateHost(uint64_t bytes) {
  if (const uint64_t available = bytes < kCheckedFrom ? bytes : AvailableMemory(); bytes > available) {
    throw Error(TSP_RESOURCE_EXHAUSTED,
                "The system has " + std::to_string(available >> 20) + " MiB available.");
  }
  void* address = bytes < kMappedFrom ? std::aligned_alloc(TSP_ALIGNMENT, bytes) : Map(bytes);
  if (address == nullptr) throw Error(TSP_RESOURCE_EXHAUSTED, "The system refused the allocation.");
  return address;
}

void FreeHost(void* address, uint64_t bytes) {
  if (bytes < kMappedFrom) {
    std::free(address);
  } else {
    munmap(address, bytes);
  }
}

}  // namespace tenspool::cpu
