#include "cpu/product.h"

#include <cblas.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

extern "C" {
extern int blas_cpu_number, blas_num_threads;

// OpenBLAS would start a pool of its own as it loads. The linker sends that call here instead.
int __wrap_blas_thread_init() {
  blas_cpu_number = blas_num_threads = 1;
  return 0;
}
}

namespace tenspool::cpu {
namespace {

std::atomic<int> multiplying{0};
std::atomic<bool> exiting{false};

// OpenBLAS's destructor unmaps its buffers, when queued work may still be running. Exit handlers come before
// any library's destructors.
[[maybe_unused]] const int kStopsAtExit = std::atexit([] {
  exiting = true;
  while (multiplying > 0) std::this_thread::yield();
});

template <class T>
struct Operand {
  T* data;
  int64_t row_stride, column_stride;

  CBLAS_TRANSPOSE transposition() const { return column_stride == 1 ? CblasNoTrans : CblasTrans; }
  blasint leading() const { return static_cast<blasint>(column_stride == 1 ? row_stride : column_stride); }
  Operand Transposed() const { return {data, column_stride, row_stride}; }
};

template <class T, class Single, class Double>
constexpr auto ForType(Single single, Double twice) {
  if constexpr (sizeof(T) == 4) {
    return single;
  } else {
    return twice;
  }
}

template <class T>
void MultiplyVector(Operand<T> a, blasint m, blasint k, const T* x, blasint x_step, T* y) {
  // Some kernels multiply the old result by zero, which keeps a NaN.
  std::fill_n(y, m, T{0});
  const bool plain = a.column_stride == 1 && a.row_stride >= k;
  ForType<T>(cblas_sgemv, cblas_dgemv)(plain ? CblasRowMajor : CblasColMajor, CblasNoTrans, m, k, 1, a.data,
                                       static_cast<blasint>(plain ? a.row_stride : a.column_stride), x,
                                       x_step, 1, y, 1);
}

template <class T>
void Multiply(Operand<T> a, Operand<T> b, Operand<T> c, blasint m, blasint n, blasint k) {
  // gemm would pack the whole matrix to use it once.
  if (m == 1 && n > 1 && k > 1) return MultiplyVector(b.Transposed(), n, k, a.data, a.column_stride, c.data);
  if (c.row_stride == 1 && m > 1 && k > 1) return MultiplyVector(a, m, k, b.data, b.row_stride, c.data);
  ForType<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, a.transposition(), b.transposition(), m, n, k, 1,
                                       a.data, a.leading(), b.data, b.leading(), 0, c.data, c.leading());
}

template <class T>
void MultiplyRegionOf(const Product& product, void* const* slots, const Region& region) {
  const int64_t end = region.start[kMajor] + region.count[kMajor];
  for (int64_t row = region.start[kMajor]; row < end;) {
    const int64_t first = row % product.m;
    const int64_t rows = std::min(end - row, product.m - first);
    const auto from = [&](const Matrix& matrix, int64_t down, int64_t across) {
      const int64_t offset = matrix.offset + OffsetOf(row / product.m, product.batch, matrix.batch_strides) +
                             down * matrix.row_stride + across * matrix.column_stride;
      return Operand<T>{reinterpret_cast<T*>(AddressOf(matrix.base, slots)) + offset, matrix.row_stride,
                        matrix.column_stride};
    };
    const int64_t column = region.start[kMinor];
    Multiply<T>(from(product.a, first, 0), from(product.b, 0, column), from(product.c, first, column), rows,
                region.count[kMinor], product.k);
    row += rows;
  }
}

}  // namespace

void MultiplyRegion(const Product& product, void* const* slots, const Region& region) {
  const auto multiply = product.element_bytes == 4 ? MultiplyRegionOf<float> : MultiplyRegionOf<double>;
  ++multiplying;
  if (!exiting) multiply(product, slots, region);
  --multiplying;
}

const char* BlasDescription() { return openblas_get_config(); }

}  // namespace tenspool::cpu
