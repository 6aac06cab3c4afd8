#pragma once

#include "cpu/loops.h"
#include "tenspool/plugin.h"

namespace tenspool::cpu {

// A step that scans or sorts each row of a row-major matrix.
class RowRoutine {
 public:
  explicit RowRoutine(const tsp_step& step);

  void Run(void* const* slots) const;

 private:
  tsp_operand input_, output_;
  int64_t rows_, length_, element_bytes_, count_;
  // Null for a sort.
  const Fold* fold_;
};

}  // namespace tenspool::cpu
