#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenspool::cpu {

// The result may be exactly where an operand is.
using Loop = void (*)(void* result, const void* a, const void* b, const void* c, size_t count);

// A reduction into accumulators of at most 8 bytes each. A block is `rows` by `columns`, row-major.
struct Fold {
  void (*begin)(void* accumulators, uint64_t identity, size_t count);
  void (*per_row)(void* accumulators, const void* block, size_t rows, size_t columns);
  void (*per_column)(void* accumulators, const void* block, size_t rows, size_t columns);
  void (*finish)(void* result, const void* accumulators, size_t count);
  // Every running total of a row that is not empty.
  void (*scan)(void* result, const void* row, size_t count);
  // Combines values[i] into table[i * step + clamp(indices[i], 0, size - 1) * stride], in order.
  void (*scatter)(void* table, const void* values, int64_t step, const int64_t* indices, int64_t size,
                  int64_t stride, int64_t count);
};

// Strides are in elements.
struct Plane {
  void* data;
  int64_t row_stride;
  int64_t column_stride;
};

// Moves elements of one width.
struct Mover {
  void (*copy)(Plane to, Plane from, int64_t rows, int64_t columns);
  // to[i] = from[i * step + clamp(indices[i], 0, size - 1) * stride]
  void (*gather)(void* to, const void* from, int64_t step, const int64_t* indices, int64_t size,
                 int64_t stride, int64_t count);
};

struct NamedLoop {
  const char* name;
  Loop value;
};

struct NamedFold {
  const char* name;
  Fold value;
};

// The inner loops as compiled for one instruction set.
struct LoopSet {
  const char* name;
  const NamedLoop* loops;
  size_t loop_count;
  const NamedFold* folds;
  size_t fold_count;
  Mover movers[4];  // For 1, 2, 4 and 8 bytes.
};

// The best that this processor runs, or the one that TENSPOOL_SIMD names.
const LoopSet& ChosenLoops();
Loop FindLoop(std::string_view name);
const Fold& FindFold(std::string_view name);
const Mover& FindMover(int64_t element_bytes);

}  // namespace tenspool::cpu
