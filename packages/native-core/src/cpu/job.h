#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/loops.h"
#include "tenspool/plugin.h"

// A kernel in the "tile" dialect. The compiler's CPU back end writes it, and explains it.
namespace tenspool::cpu {

enum class Opcode {
#include "opcodes.inc"
};

enum class Mode { kMap, kRows, kColumns };

// Indexed by kMajor and kMinor.
template <class T>
using Sides = std::array<T, 2>;
constexpr int kMajor = 0, kMinor = 1;

struct Access {
  tsp_operand base;
  int64_t element_bytes;
  int64_t offset;
  int64_t part_stride;
  Sides<std::vector<int64_t>> strides;
};

struct Instruction {
  Opcode opcode;
  int32_t target, a, b, c;
  int64_t x, y, z;
  Loop loop = nullptr;
  const Fold* fold = nullptr;
  const Mover* mover = nullptr;
};

using Section = std::vector<Instruction>;

struct Matrix {
  tsp_operand base;
  int64_t offset;
  std::vector<int64_t> batch_strides;
  int64_t row_stride, column_stride;
};

struct Product {
  int64_t element_bytes, m, n, k;
  std::vector<int64_t> batch;
  Matrix a, b, c;
};

struct Job {
  Mode mode;
  Sides<int64_t> task, block, size, task_counts;
  // Never empty.
  Sides<std::vector<int64_t>> dims;
  int64_t workspace_bytes;
  std::vector<int64_t> homes;
  std::vector<Access> accesses;
  // Uniform values, invariant blocks, row work, and then element work and row work for each pass.
  std::vector<Section> sections;
  std::optional<Product> product;
};

// Independent jobs that share one parallel loop.
struct Step {
  explicit Step(const tsp_step& encoded);

  std::vector<Job> jobs;
  // How many tasks there are up to and including each job.
  std::vector<int64_t> task_ends;
};

// A rectangle of a job's domain.
struct Region {
  Sides<int64_t> start, count;
};

// The offset of a row-major position within `sizes`.
inline int64_t OffsetOf(int64_t position, const std::vector<int64_t>& sizes,
                        const std::vector<int64_t>& strides) {
  int64_t offset = 0;
  for (size_t dim = sizes.size(); dim-- > 1; position /= sizes[dim])
    offset += position % sizes[dim] * strides[dim];
  return sizes.empty() ? 0 : offset + position * strides[0];
}

inline std::byte* AddressOf(tsp_operand operand, void* const* slots) {
  return static_cast<std::byte*>(slots[operand.slot]) + operand.offset;
}

}  // namespace tenspool::cpu
