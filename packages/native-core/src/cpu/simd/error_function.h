// erf and erfc on lanes. Included inside a target's namespace.
#pragma once

// Chebyshev fits of (x + 3) exp(x^2) erfc(x), in (x - 3) / (x + 3), from x = 0.5 until erfc underflows.
constexpr double kSingleScaledTail[] = {1.07400693,    -0.883394326,  0.590226373,
                                        -0.310471564,  0.119558972,   -0.0267830266,
                                        -0.0013732936, 0.00284997198, -0.000258490593};
constexpr double kDoubleScaledTail[] = {
    1.0740069070883398,      -0.8833944531698836,     0.5902283571041016,     -0.3104672619005651,
    0.11952776128730797,     -0.02682723462457287,    -0.0012124166276404713, 0.003034062002790882,
    -0.0005483096867829961,  -0.00027677786004076264, 0.00010756145779500044, 3.0398226461196017e-05,
    -1.7470491143342945e-05, -4.749364770817237e-06,  2.7654028776914813e-06, 9.988976847839264e-07,
    -4.085562780024653e-07,  -2.3277715178663575e-07, 4.7603289307194527e-08, 4.879574142775309e-08,
    -2.7947186996664622e-09, -6.470660124695685e-09};

// exp(x^2) erfc(x)
template <class T>
HWY_INLINE Lanes<T> ScaledTail(Lanes<T> x) {
  using L = Lanes<T>;
  const L inverse = L(1) / (x + L(3));
  const L t = (x - L(3)) * inverse;
  return inverse * (Format<T>::kSingle ? Polynomial(t, kSingleScaledTail) : Polynomial(t, kDoubleScaledTail));
}

// The Taylor series, for sizes up to 0.75.
template <class T>
HWY_INLINE Lanes<T> SmallErf(Lanes<T> x) {
  const auto coefficient = [](int k) {
    return 2 * std::numbers::inv_sqrtpi * kInverseFactorials[k] / (2 * k + 1) - (k == 0);
  };
  return MulAdd(x, Polynomial<Format<T>::kSingle ? 8 : 15>(-x * x, coefficient), x);
}

template <class T>
HWY_INLINE Lanes<T> erf(Lanes<T> x) {
  using L = Lanes<T>;
  const L size = select(abs(x) > L(6), L(6), abs(x));
  const L large = L(1) - exp(-size * size) * ScaledTail(size);
  return copySign(select(size < L(0.75), SmallErf(size), large), x);
}

template <class T>
HWY_INLINE Lanes<T> erfc(Lanes<T> x) {
  using L = Lanes<T>;
  const L limit(Format<T>::kSingle ? 10.5 : 28);
  const L size = select(abs(x) > limit, limit, abs(x));
  // The exponential magnifies what rounding the square loses. A multiple of 2^-7 squares exactly, and finds
  // it.
  const L rounder(0x1p-7 * (Format<T>::kRounder - Format<T>::kBias));
  const L coarse = size + rounder - rounder;
  const L square = size * size;
  const L lost = MulAdd(size - coarse, size + coarse, coarse * coarse - square);
  const L scaled = ScaledTail(size);
  const L tail = exp(-square) * MulAdd(scaled, -lost, scaled);
  return select(size < L(0.5), L(1) - SmallErf(x), select(x < L(0), L(2) - tail, tail));
}
