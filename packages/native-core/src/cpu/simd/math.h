// Exponentials and logarithms on lanes, right for every input. Included inside a target's namespace.
#pragma once

template <class T>
struct Format {
  static constexpr bool kSingle = sizeof(T) == 4;
  using Bits = hn::RebindToUnsigned<hn::ScalableTag<T>>;
  using Word = hn::TFromD<Bits>;
  static constexpr int kFraction = std::numeric_limits<T>::digits - 1;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  // Adding this rounds to a whole number, and leaves that number plus the bias in the lowest bits.
  static constexpr double kRounder = 1.5 * static_cast<double>(Word{1} << kFraction) + kBias;
  // ln 2 in two parts, the first so short that its product with any exponent is exact.
  static constexpr double kLn2High = kSingle ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  static constexpr double kLn2Low = static_cast<double>(std::numbers::ln2_v<long double> - kLn2High);
};

// coefficient(0) + coefficient(1) x + ...
template <int kTerms, class T, class Coefficient>
HWY_INLINE Lanes<T> Polynomial(Lanes<T> x, Coefficient coefficient) {
  Lanes<T> sum(coefficient(kTerms - 1));
#pragma GCC unroll 16
  for (int power = kTerms - 2; power >= 0; --power) sum = MulAdd(sum, x, Lanes<T>(coefficient(power)));
  return sum;
}

template <size_t kTerms, class T>
HWY_INLINE Lanes<T> Polynomial(Lanes<T> x, const double (&coefficients)[kTerms]) {
  return Polynomial<int{kTerms}>(x, [&](int k) { return coefficients[k]; });
}

constexpr auto kInverseFactorials = [] {
  std::array<double, 18> inverses{};
  double factorial = 1;
  for (size_t n = 0; n < inverses.size(); factorial *= static_cast<double>(++n)) inverses[n] = 1 / factorial;
  return inverses;
}();

// Takes n + kRounder.
template <class T>
HWY_INLINE Lanes<T> PowerOfTwo(Lanes<T> rounded) {
  const auto bits = hn::BitCast(typename Format<T>::Bits(), rounded.raw);
  return hn::BitCast(hn::ScalableTag<T>(), hn::ShiftLeft<Format<T>::kFraction>(bits));
}

// e^x = 2^n (1 + excess)
template <class T>
struct SplitExponential {
  HWY_INLINE explicit SplitExponential(Lanes<T> x)
      : rounded(MulAdd(x, Lanes<T>(std::numbers::log2e), Lanes<T>(Format<T>::kRounder))),
        n(rounded - Lanes<T>(Format<T>::kRounder)),
        excess(MulAdd(n, Lanes<T>(-Format<T>::kLn2Low), MulAdd(n, Lanes<T>(-Format<T>::kLn2High), x))) {
    const auto series =
        Polynomial<Format<T>::kSingle ? 6 : 12>(excess, [](int k) { return kInverseFactorials[k + 2]; });
    excess = MulAdd(series, excess * excess, excess);
  }

  Lanes<T> rounded, n, excess;
};

template <class T>
HWY_INLINE Lanes<T> exp(Lanes<T> x) {
  using L = Lanes<T>;
  constexpr double kNormalRange = (Format<T>::kBias - 2) * std::numbers::ln2;
  if (Everywhere(abs(x) < L(kNormalRange))) [[likely]] {
    const SplitExponential<T> split(x);
    const L scale = PowerOfTwo(split.rounded);
    return MulAdd(scale, split.excess, scale);
  }
  // 2^n is applied in two halves, so that results overflow, or fade through the subnormals, as they should.
  const L limit(1.5 * kNormalRange);
  const Condition<T> vanishes = x < -limit;
  const SplitExponential<T> split(select(x > limit, limit, select(vanishes, L(0), x)));
  const L half = MulAdd(split.n, L(0.5), L(Format<T>::kRounder));
  const L scale = PowerOfTwo(half);
  const L rest = PowerOfTwo(split.rounded - half + L(Format<T>::kRounder));
  return select(vanishes, L(0), MulAdd(scale, split.excess, scale) * rest);
}

// For an x whose exponential is a normal number.
template <class T>
HWY_INLINE Lanes<T> ModerateExpm1(Lanes<T> x) {
  const SplitExponential<T> split(x);
  const Lanes<T> scale = PowerOfTwo(split.rounded);
  return MulAdd(scale, split.excess, scale - Lanes<T>(1));
}

template <class T>
HWY_INLINE Lanes<T> expm1(Lanes<T> x) {
  using L = Lanes<T>;
  const Condition<T> moderate = abs(x) < L(40);
  const L result = copySign(ModerateExpm1(x), x);
  if (Everywhere(moderate)) [[likely]]
    return result;
  return select(moderate, result, exp(x) - L(1));
}

template <class T>
HWY_INLINE Lanes<T> tanh(Lanes<T> x) {
  using L = Lanes<T>;
  const L twice = abs(x + x);
  const L less_one = ModerateExpm1(select(twice > L(40), L(40), twice));
  return copySign(less_one / (less_one + L(2)), x);
}

template <bool kBaseTwo, class T>
HWY_INLINE Lanes<T> Logarithm(Lanes<T> x) {
  using L = Lanes<T>;
  using F = Format<T>;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const typename F::Bits words;
  const auto word = [](T value) { return std::bit_cast<typename F::Word>(value); };

  // x = 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const Condition<T> subnormal = x < L(std::numeric_limits<T>::min());
  const auto bits = hn::BitCast(words, select(subnormal, x * L(0x1p60), x).raw);
  const auto exponent = hn::ShiftRight<F::kFraction>(
      hn::Add(bits, hn::Set(words, word(1) - word(static_cast<T>(std::numbers::sqrt2 / 2)))));
  const auto mantissa =
      hn::Add(hn::Sub(bits, hn::ShiftLeft<F::kFraction>(exponent)), hn::Set(words, word(1)));
  const L f = L(hn::BitCast(typename L::Tag(), mantissa)) - L(1);
  const L biased =
      hn::BitCast(typename L::Tag(), hn::Add(exponent, hn::Set(words, word(F::kRounder - F::kBias))));
  const L n = biased - select(subnormal, L(F::kRounder + 60), L(F::kRounder));

  // ln(1 + f) = 2 atanh(s), arranged so that the leading term f is exact.
  const L s = f / (f + L(2));
  const L tail = s * s * Polynomial<F::kSingle ? 4 : 10>(s * s, [](int k) { return 2. / (2 * k + 3); });
  const L half_square = L(0.5) * f * f;
  const L small = MulAdd(s, half_square + tail, kBaseTwo ? L(0) : n * L(F::kLn2Low)) - half_square;
  const L result =
      kBaseTwo ? MulAdd(f + small, L(std::numbers::log2e), n) : MulAdd(n, L(F::kLn2High), f + small);
  const L special =
      select(x == L(0), L(-kInfinity), select(x < L(0), L(std::numeric_limits<T>::quiet_NaN()), x));
  return select((x > L(0)) & (x < L(kInfinity)), result, special);
}

template <class T>
HWY_INLINE Lanes<T> log(Lanes<T> x) {
  return Logarithm<false>(x);
}

template <class T>
HWY_INLINE Lanes<T> log2(Lanes<T> x) {
  return Logarithm<true>(x);
}

template <class T>
HWY_INLINE Lanes<T> log1p(Lanes<T> x) {
  using L = Lanes<T>;
  // The second term makes up for what rounding 1 + x lost.
  const L sum = L(1) + x;
  const L lost = (x - (sum - L(1))) / sum;
  return select(sum == L(1), x, log(sum) + select(isNan(lost), L(0), lost));
}
