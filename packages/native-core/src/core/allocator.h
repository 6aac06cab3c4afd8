#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/stream.h"
#include "tenspool/tenspool.h"

namespace tenspool {

struct Block {
  void* address = nullptr;
  uint64_t bytes = 0;
};

// Keeps freed blocks by size class. A device runs work in order, so a block can be reused at once.
class Allocator {
 public:
  Allocator(Stream& stream, std::string device_name);
  Allocator(const Allocator&) = delete;
  ~Allocator() { Trim(); }

  Block Allocate(uint64_t bytes);
  void Free(Block block);
  // One block serves the temporaries of all programs; it stays warm, and at one address for graph replay.
  void* Scratch(uint64_t bytes);
  void Trim();
  tsp_memory Memory() const { return {live_, peak_, cached_ + scratch_.bytes}; }

 private:
  Block AllocateFresh(uint64_t bytes);
  void EvictDownTo(uint64_t cached);
  void DropScratch();
  void GiveBack(Block block);

  Stream& stream_;
  const std::string device_name_;
  std::array<std::vector<void*>, 8 * 64> free_;
  Block scratch_;
  uint64_t live_ = 0;
  uint64_t cached_ = 0;
  uint64_t peak_ = 0;
  uint64_t peak_since_trim_ = 0;
};

}  // namespace tenspool
