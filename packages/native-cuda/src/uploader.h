#pragma once

#include <cstdint>

#include "vendor.h"

namespace tenspool::gpu {

// Copies through pinned memory, so that the caller has its buffer back at once without waiting for the card.
// One area is filled while the card reads the other.
class Uploader {
 public:
  explicit Uploader(vendor::Stream* stream) : stream_(stream) {}

  void Upload(void* to, const void* host, uint64_t bytes);

 private:
  struct Area {
    vendor::Owned<vendor::PinnedMemory> memory;
    vendor::Owned<vendor::Event> read;
  };

  void SwitchAreas();

  vendor::Stream* const stream_;
  Area current_, other_;
  uint64_t used_ = 0;
};

}  // namespace tenspool::gpu
