// The loops around a formula. Included inside a target's namespace.
#pragma once

// Left to the compiler's vectoriser, which copes with every mix of widths.
template <class Formula, class Result, class A, class B = void, class C = void>
void PlainLoop(void* result, const void* a, const void* b, const void* c, size_t count) {
  auto* to = static_cast<Result*>(result);
#pragma GCC ivdep
  for (size_t i = 0; i < count; ++i) {
    if constexpr (std::is_void_v<B>) {
      to[i] = static_cast<Result>(Formula::Apply(static_cast<const A*>(a)[i]));
    } else if constexpr (std::is_void_v<C>) {
      to[i] = static_cast<Result>(Formula::Apply(static_cast<const A*>(a)[i], static_cast<const B*>(b)[i]));
    } else {
      to[i] = static_cast<Result>(Formula::Apply(static_cast<const A*>(a)[i], static_cast<const B*>(b)[i],
                                                 static_cast<const C*>(c)[i]));
    }
  }
}

template <class Formula, size_t kArity, class T>
HWY_INLINE Lanes<T> ApplyToLanes(const T* a, const T* b, const T* c) {
  using L = Lanes<T>;
  if constexpr (kArity == 1) return Formula::Apply(L::Load(a));
  if constexpr (kArity == 2) return Formula::Apply(L::Load(a), L::Load(b));
  if constexpr (kArity == 3) return Formula::Apply(L::Load(a), L::Load(b), L::Load(c));
}

template <class Formula, class T, class... Operands>
void LaneLoop(void* result, const void* a, const void* b, const void* c, size_t count) {
  using L = Lanes<T>;
  constexpr size_t kArity = sizeof...(Operands);
  auto* to = static_cast<T*>(result);
  const T* x = static_cast<const T*>(a);
  const T* y = static_cast<const T*>(kArity > 1 ? b : a);
  const T* z = static_cast<const T*>(kArity > 2 ? c : a);
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + L::kCount <= count; i += L::kCount) {
    ApplyToLanes<Formula, kArity>(x + i, y + i, z + i).Store(to + i);
  }
  if (i == count) return;

  // The tail takes the same path, so that a value's result does not depend on where it lies.
  T tail[3][L::kCount] = {};
  const size_t bytes = (count - i) * sizeof(T);
  std::memcpy(tail[0], x + i, bytes);
  if (kArity > 1) std::memcpy(tail[1], y + i, bytes);
  if (kArity > 2) std::memcpy(tail[2], z + i, bytes);
  ApplyToLanes<Formula, kArity>(tail[0], tail[1], tail[2]).Store(tail[0]);
  std::memcpy(to + i, tail[0], bytes);
}
