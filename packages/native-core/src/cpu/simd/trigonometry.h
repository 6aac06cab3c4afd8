// Circular functions on lanes. Included inside a target's namespace.
#pragma once

// Below this, the count of quarter turns has an exact product with each of the first three parts of pi / 2.
constexpr double kReducibleAngle = 0x1p20;
constexpr double kQuarterTurnParts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                        0x1.b839a252049c1p-104};

template <int kParts>
HWY_INLINE Lanes<double> LessQuarterTurns(Lanes<double> x, Lanes<double> count) {
#pragma GCC unroll 4
  for (int part = 0; part < kParts; ++part) x = MulAdd(count, Lanes<double>(-kQuarterTurnParts[part]), x);
  return x;
}

// The sine of `size`, or one quarter turn further on its cosine.
template <int kQuarterTurns, class T>
HWY_INLINE Lanes<T> ShiftedSine(Lanes<T> size) {
  using L = Lanes<T>;
  using F = Format<T>;
  const L rounder(F::kRounder - F::kBias + kQuarterTurns);
  const L rounded = MulAdd(size, L(2 / std::numbers::pi), rounder);
  L angle = size;
  if constexpr (F::kSingle) {
    angle = InDoubles<LessQuarterTurns<3>>(size, rounded - rounder);
  } else {
    angle = LessQuarterTurns<4>(size, rounded - rounder);
  }

  const L step = -angle * angle;
  const L sine = MulAdd(
      angle * step, Polynomial<F::kSingle ? 4 : 8>(step, [](int k) { return kInverseFactorials[2 * k + 3]; }),
      angle);
  const L cosine = Polynomial<F::kSingle ? 6 : 9>(step, [](int k) { return kInverseFactorials[2 * k]; });

  const typename F::Bits words;
  const auto quadrant = hn::BitCast(words, rounded.raw);
  const Condition<T> odd{hn::RebindMask(typename L::Tag(), hn::TestBit(quadrant, hn::Set(words, 1)))};
  const L sign = hn::BitCast(typename L::Tag(), hn::ShiftLeft<8 * sizeof(T) - 2>(quadrant));
  const L result = select(odd, cosine, sine) * copySign(L(1), sign);

  const Condition<T> reducible = size < L(kReducibleAngle);
  if (Everywhere(reducible)) [[likely]]
    return result;
  return select(reducible, result,
                PerLane([](T a, T) { return kQuarterTurns ? std::cos(a) : std::sin(a); }, size, size));
}

template <class T>
HWY_INLINE Lanes<T> sin(Lanes<T> x) {
  return ShiftedSine<0>(abs(x)) * copySign(Lanes<T>(1), x);
}

template <class T>
HWY_INLINE Lanes<T> cos(Lanes<T> x) {
  return ShiftedSine<1>(abs(x));
}

// Chebyshev fits of (atan(r) / r - 1) / r^2, in r^2 from 0 to 1.
constexpr double kSingleArctangent[] = {-0.333333317, 0.199997393,   -0.142785687,
                                        0.110337641,  -0.0865688043, 0.0625016944,
                                        -0.035871539, 0.0135077714,  -0.00238699732};
constexpr double kDoubleArctangent[] = {
    -0.3333333333333333,    0.19999999999999554,  -0.14285714285648404,   0.11111111107234799,
    -0.09090908969557403,   0.07692305354678655,  -0.06666636435777692,   0.05882074956371294,
    -0.05261265735709454,   0.04752086773576656,  -0.04308119655330471,   0.03872640214042632,
    -0.033750132001619734,  0.027567942297344678, -0.020238706986393514,  0.012756172907694298,
    -0.006575683344151699,  0.002622977891906089, -0.0007518472526973822, 0.0001368724853148122,
    -1.1832505417555692e-05};

template <class T>
HWY_INLINE Lanes<T> atan2(Lanes<T> y, Lanes<T> x) {
  using L = Lanes<T>;
  const L rise = abs(y), run = abs(x);
  const Condition<T> steep = rise > run;
  // Two zeros, or two infinities, have an angle but no quotient.
  const L ratio = select(rise == run, select(run == L(0), L(0), L(1)),
                         select(steep, run, rise) / select(steep, rise, run));
  const L square = ratio * ratio;
  const L series =
      Format<T>::kSingle ? Polynomial(square, kSingleArctangent) : Polynomial(square, kDoubleArctangent);
  const L least = MulAdd(ratio * square, series, ratio);
  const Condition<T> backward = copySign(L(1), x) < L(0);
  const L quarter_turn(std::numbers::pi / 2);
  const L angle =
      select(steep, quarter_turn + copySign(least, -x), select(backward, L(std::numbers::pi) - least, least));
  return copySign(angle, y);
}
