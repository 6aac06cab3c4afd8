// Compiled once per instruction set, which the build names in HWY_BASELINE_TARGETS. Highway enables it with a
// pragma and not a flag, so no shared inline function is compiled for a processor that may be absent.
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <iterator>
#include <limits>
#include <numbers>
#include <type_traits>

#include <hwy/highway.h>

#include "cpu/loops.h"

static_assert(HWY_TARGET == HWY_BASELINE_TARGETS);

HWY_BEFORE_NAMESPACE();
namespace tenspool::cpu {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "cpu/simd/indices.h"
#include "cpu/simd/lanes.h"

#include "cpu/simd/folds.h"
#include "cpu/simd/maps.h"
#include "cpu/simd/math.h"
#include "cpu/simd/movers.h"

#include "cpu/simd/error_function.h"
#include "cpu/simd/exact_math.h"
#include "cpu/simd/trigonometry.h"

#include "formulas.inc"

}  // namespace

extern constexpr LoopSet TSP_LOOP_SET{TSP_LOOP_SET_NAME, kLoops,
                                      std::size(kLoops), kFolds,
                                      std::size(kFolds), {kMover<1>, kMover<2>, kMover<4>, kMover<8>}};

}  // namespace tenspool::cpu
HWY_AFTER_NAMESPACE();
