#pragma once

#include <mutex>
#include <tuple>

#include "cpu/job.h"

namespace tenspool::cpu {

// Keeps the earliest failure of one step's checks, whichever thread meets it first.
class FaultRecord {
 public:
  void Report(uint64_t id, int64_t position, int64_t value) {
    const std::lock_guard lock(mutex_);
    if (fault_.id != 0 && std::tie(fault_.id, position_) < std::tie(id, position)) return;
    fault_ = {id, value};
    position_ = position;
  }

  tsp_fault fault() const { return fault_; }

 private:
  std::mutex mutex_;
  tsp_fault fault_{};
  int64_t position_ = 0;
};

// What the tasks of one run of a step share.
struct Launch {
  void* const* slots;
  const uint64_t* arguments;
  uint64_t fault_base;
  FaultRecord& faults;
};

void RunStep(const Step& step, const Launch& launch);

}  // namespace tenspool::cpu
