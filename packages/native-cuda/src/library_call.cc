#include "library_call.h"

#include <algorithm>
#include <cmath>

#include "error.h"

namespace tenspool::gpu {
namespace {

constexpr size_t kShapeParams = 7;
constexpr size_t kMatrixParams = 5;

uint64_t BytesOf(const vendor::ProductShape& shape, const vendor::MatrixLayout& matrix, int64_t rows,
                 int64_t columns) {
  const int64_t lines = matrix.transposed ? columns : rows;
  return ((shape.batch - 1) * matrix.batch_stride + lines * matrix.leading) * shape.element_bytes;
}

// Libraries define relu as max(x, 0), and do not say what that makes of a NaN. Ours must keep it, so the very
// algorithm that would run is tried on operands whose bits are all set, which is a NaN in every float type.
bool KeepsNan(vendor::Product& product, const vendor::ProductShape& shape, vendor::Stream* stream) {
  const uint64_t input_bytes =
      std::max(BytesOf(shape, shape.a, shape.m, shape.k), BytesOf(shape, shape.b, shape.k, shape.n));
  vendor::Owned<vendor::DeviceMemory> input, output;
  try {
    input = vendor::Allocate(input_bytes);
    output = vendor::Allocate(BytesOf(shape, shape.c, shape.m, shape.n));
  } catch (const Error& error) {
    if (error.code() != TSP_RESOURCE_EXHAUSTED) throw;
    return false;
  }
  union {
    float single;
    double twice;
  } first;
  vendor::Fill(input.get(), 0xff, input_bytes, stream);
  product.Enqueue(input.get(), input.get(), output.get(), input.get(), stream);
  vendor::CopyToHost(&first, output.get(), shape.element_bytes, stream);
  vendor::Synchronize(stream);
  return shape.element_bytes == sizeof(float) ? std::isnan(first.single) : std::isnan(first.twice);
}

}  // namespace

std::optional<LibraryCall> LibraryCall::Offer(const tsp_step& step, vendor::Blas& blas,
                                              vendor::Stream* stream) {
  if (step.param_count != kShapeParams + 3 * kMatrixParams || step.operand_count < 3 ||
      step.operand_count > 4) {
    throw Error(TSP_INVALID_ARGUMENT, "A product step of the program is malformed.");
  }
  LibraryCall call;
  const int64_t* params = step.params;
  const auto layout = [&](size_t matrix) -> vendor::MatrixLayout {
    const int64_t* own = params + kShapeParams + matrix * kMatrixParams;
    call.call_stride_bytes_[matrix] = own[3] * params[0];
    return {own[0] != 0, own[1], own[2], static_cast<uint32_t>(own[4])};
  };
  vendor::ProductShape shape{.element_bytes = static_cast<int>(params[0]),
                             .m = params[2],
                             .n = params[3],
                             .k = params[4],
                             .batch = params[5],
                             .a = layout(0),
                             .b = layout(1),
                             .c = layout(2),
                             .bias = step.operand_count == 4,
                             .relu = params[1] != 0};
  call.calls_ = params[6];

  if (shape.bias || shape.relu) {
    call.product_ = blas.Prepare(shape);
    if (call.product_ && shape.relu && !KeepsNan(*call.product_, shape, stream)) call.product_ = nullptr;
  }
  call.replaced_steps_ = call.product_ ? 2 : 1;
  if (!call.product_) {
    shape.bias = shape.relu = false;
    call.product_ = blas.Prepare(shape);
  }
  call.operands_.assign(step.operands, step.operands + 3 + shape.bias);
  return call.product_ ? std::optional(std::move(call)) : std::nullopt;
}

void LibraryCall::Enqueue(const Bindings& bindings, vendor::Stream* stream) {
  const char* bias = operands_.size() > 3 ? bindings.AddressOf(operands_[3]) : nullptr;
  for (int64_t call = 0; call < calls_; ++call) {
    const auto matrix = [&](size_t which) {
      return bindings.AddressOf(operands_[which]) + call * call_stride_bytes_[which];
    };
    product_->Enqueue(matrix(0), matrix(1), matrix(2), bias, stream);
  }
}

}  // namespace tenspool::gpu
