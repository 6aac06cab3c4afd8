// Functions that must give 1000 for 10^3 and 3 for log10(1000). Floats get there by way of doubles, and
// doubles by the C library. Included inside a target's namespace.
#pragma once

HWY_INLINE Lanes<double> CommonLogarithm(Lanes<double> x, Lanes<double>) {
  return log(x) * Lanes<double>(std::numbers::log10e);
}

HWY_INLINE Lanes<float> log10(Lanes<float> x) { return InDoubles<CommonLogarithm>(x, x); }

HWY_INLINE Lanes<double> log10(Lanes<double> x) {
  return PerLane([](double a, double) { return std::log10(a); }, x, x);
}

HWY_INLINE Lanes<double> PowerOfPositive(Lanes<double> x, Lanes<double> y) { return exp(y * log(x)); }

HWY_INLINE Lanes<float> GeneralPower(Lanes<float> x, Lanes<float> y) {
  using L = Lanes<float>;
  using Limits = std::numeric_limits<float>;
  const L size = select((abs(x) == L(1)) & (abs(y) == L(Limits::infinity())), L(1),
                        InDoubles<PowerOfPositive>(abs(x), y));
  const Condition<float> odd = abs(y - L(2) * floor(y * L(0.5))) == L(1);
  const Condition<float> has_no_root = (x < L(0)) & (x > L(-Limits::infinity())) & (floor(y) < y);
  const L power =
      select(has_no_root, L(Limits::quiet_NaN()), select(odd & (floor(y) == y), copySign(size, x), size));
  return select(x == L(1), L(1), power);
}

HWY_INLINE Lanes<double> GeneralPower(Lanes<double> x, Lanes<double> y) {
  return PerLane([](double a, double b) { return std::pow(a, b); }, x, y);
}

// The commonest exponents need only products or a root. Each lane's way depends on that lane alone.
template <class T>
HWY_INLINE Lanes<T> pow(Lanes<T> x, Lanes<T> y) {
  using L = Lanes<T>;
  const Condition<T> is_product = (y == L(0)) | (y == L(1)) | (y == L(2)) | (y == L(3));
  const L product = select(y >= L(2), x * x, L(1)) * select((y == L(1)) | (y == L(3)), x, L(1));
  if (Everywhere(is_product)) return product;
  const Condition<T> is_simple = is_product | ((y == L(0.5)) & (x >= L(0)));
  const L simple = select(is_product, product, sqrt(abs(x)));
  return Everywhere(is_simple) ? simple : select(is_simple, simple, GeneralPower(x, y));
}

// Exact for floats whose quotient is below 2^28: the product then fits in a double.
HWY_INLINE Lanes<double> RemainderOfPositives(Lanes<double> x, Lanes<double> y) {
  return x - floor(x / y) * y;
}

template <class T>
HWY_INLINE Lanes<T> fmod(Lanes<T> x, Lanes<T> y) {
  using L = Lanes<T>;
  if constexpr (Format<T>::kSingle) {
    // Lanes past the end of a loop hold zeros, which the second condition lets through.
    const Condition<T> ordinary =
        (abs(x) * L(0x1p-28) < abs(y)) & (abs(y) <= L(std::numeric_limits<T>::max()));
    if (Everywhere(ordinary | (y == L(0)))) [[likely]]
      return copySign(InDoubles<RemainderOfPositives>(abs(x), abs(y)), x);
  }
  return PerLane([](T a, T b) { return std::fmod(a, b); }, x, y);
}
