#include "uploader.h"

#include <algorithm>
#include <cstring>

namespace tenspool::gpu {
namespace {

constexpr uint64_t kAreaBytes = 4 << 20;
constexpr uint64_t kAlignment = 256;

}  // namespace

void Uploader::Upload(void* to, const void* host, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes;) {
    if (used_ == kAreaBytes) SwitchAreas();
    if (!current_.memory) current_ = {vendor::AllocatePinned(kAreaBytes), vendor::CreateEvent()};
    const uint64_t piece = std::min(bytes - done, kAreaBytes - used_);
    char* pinned = reinterpret_cast<char*>(current_.memory.get()) + used_;
    std::memcpy(pinned, static_cast<const char*>(host) + done, piece);
    vendor::CopyToDevice(static_cast<char*>(to) + done, pinned, piece, stream_);
    used_ += (piece + kAlignment - 1) / kAlignment * kAlignment;
    done += piece;
  }
}

void Uploader::SwitchAreas() {
  vendor::Record(current_.read.get(), stream_);
  if (other_.read) vendor::Synchronize(other_.read.get());
  std::swap(current_, other_);
  used_ = 0;
}

}  // namespace tenspool::gpu
