#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/allocator.h"
#include "core/error.h"

namespace tenspool {

struct FaultText {
  tsp_code code;
  bool shows_value;
  std::string before;
  std::string after;
};

// An open device: a plugin's handle, its memory, and what its checks say.
class Device {
 public:
  Device(const tsp_plugin& plugin, int32_t index);

  const tsp_plugin& plugin() const { return plugin_; }
  void* handle() const { return handle_.get(); }
  const std::string& name() const { return name_; }
  Allocator& allocator() { return allocator_; }

  void Synchronize();

  // Gives the id of the first; the others follow it.
  uint64_t AddFaults(std::vector<FaultText> texts);
  // They may yet be reported, so they go at the next Synchronize.
  void RetireFaults(uint64_t base);

 private:
  const tsp_plugin& plugin_;
  const std::string name_;
  const std::unique_ptr<void, void (*)(void*)> handle_;
  Allocator allocator_;
  std::map<uint64_t, std::vector<FaultText>> faults_;
  std::vector<uint64_t> retired_;
  uint64_t next_fault_ = 1;
};

}  // namespace tenspool
