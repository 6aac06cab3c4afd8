// The steps of the "gpu" dialect, as the compiler's codegen/gpu writes them.
#pragma once

#include <cstdint>

#include "tenspool/plugin.h"

namespace tenspool::gpu {

enum StepKind : uint32_t {
  // `code` is the kernel's source. `params` are the x and y of the grid, those of the block, and then three
  // numbers for each 64-bit word of the kernel's parameter: a WordKind and its two values.
  kLaunchStep = 0,
  // Offers the vendor's library the product that the next step computes and, if there is a bias or a relu,
  // the
  // epilogue that the step after that computes. The operands are a, b, c and perhaps the bias. `params` are
  // the element's bytes, relu, m, n, k, the batch size and the number of calls; then for each matrix whether
  // it is transposed, its leading, batch and call strides, and its alignment.
  kProductStep = 1,
};

enum WordKind : int64_t {
  kBits = 0,         // The low half and the high half.
  kAddress = 1,      // Of this operand.
  kArgument = 2,     // This argument of the run.
  kFaultRecord = 3,  // The address of the device's tsp_fault.
  kFaultId = 4,      // Of this check.
};

// What changes from run to run.
struct Bindings {
  void* const* addresses;
  const uint64_t* arguments;

  char* AddressOf(const tsp_operand& operand) const {
    return static_cast<char*>(addresses[operand.slot]) + operand.offset;
  }
};

}  // namespace tenspool::gpu
