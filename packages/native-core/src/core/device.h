#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/allocator.h"
#include "core/stream.h"

namespace tenspool {

struct FaultText {
  tsp_code code;
  bool shows_value;
  std::string before;
  std::string after;
};

// An open device: its stream of work, its memory, and what its checks say.
class Device {
 public:
  Device(const tsp_plugin& plugin, int32_t index);
  ~Device() { stream_.Drain(); }

  Stream& stream() { return stream_; }
  Allocator& allocator() { return allocator_; }

  void Synchronize();
  // Synchronises in the background.
  std::future<void> Mark();
  // Waits for the plugin, and throws the first error since the last time. Call it in order.
  void Settle();

  // Gives the id of the first; the others follow it.
  uint64_t AddFaults(std::vector<FaultText> texts);
  // They may yet be reported, so they go at the next Settle. Call it in order.
  void RetireFaults(uint64_t base);

 private:
  Stream stream_;
  Allocator allocator_;
  std::mutex faults_mutex_;
  std::map<uint64_t, std::vector<FaultText>> faults_;
  std::vector<uint64_t> retired_;
  std::atomic<size_t> unsettled_{0};
  uint64_t next_fault_ = 1;
};

}  // namespace tenspool
