// Strided copies and gathers. Included inside a target's namespace.
#pragma once

template <size_t kBytes>
struct Moving {
  using Word = hwy::UnsignedFromSize<kBytes>;
  using Element [[gnu::may_alias]] = Word;

  static void Copy(Plane to, Plane from, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; ++row) {
      Element* __restrict target = static_cast<Element*>(to.data) + row * to.row_stride;
      const Element* source = static_cast<const Element*>(from.data) + row * from.row_stride;
      if (to.column_stride == 1 && from.column_stride == 1) {
        std::memmove(target, source, columns * kBytes);
      } else if (to.column_stride == 1 && from.column_stride == 0) {
        const Word value = *source;
        for (int64_t column = 0; column < columns; ++column) target[column] = value;
      } else {
        for (int64_t column = 0; column < columns; ++column) {
          target[column * to.column_stride] = source[column * from.column_stride];
        }
      }
    }
  }

  static void Gather(void* to, const void* from, int64_t step, const int64_t* indices, int64_t size,
                     int64_t stride, int64_t count) {
    const auto* table = static_cast<const Element*>(from);
    if (AddressesOneRow(step, indices, count)) {
      std::memcpy(to, table + Clamped(indices[0], size) * stride, count * kBytes);
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      static_cast<Element*>(to)[i] = table[i * step + Clamped(indices[i], size) * stride];
    }
  }
};

template <size_t kBytes>
constexpr Mover kMover{Moving<kBytes>::Copy, Moving<kBytes>::Gather};
