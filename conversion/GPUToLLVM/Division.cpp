// Floating-point division, which is always correctly rounded.
//
// Dividends that share a divisor d share its rounded reciprocal y, and each
// then takes Markstein's three steps:
//
//   q = a * y,   r = fma(d, q, -a),   a / d = fma(-r, y, q)
//
// For every pair of f32 significands that is the correctly rounded quotient, as
// long as no step overflows or underflows. A warp tests its operands for that,
// and otherwise divides them one by one first.

#include "conversion/GPUToLLVM/Elementwise.h"

namespace tilewright::simt {

/// With fewer dividends for each divisor, the reciprocal and the test cost more
/// than they save.
static constexpr size_t kMinSharingDividends = 4;

/// Within these bounds and their reciprocals, q is between 2^-124 and 2^124,
/// and r is a multiple of 2^-126. So it does not matter if denormals flush.
static constexpr float kLargestDividend = 0x1p78F;
static constexpr float kLargestDivisor = 0x1p46F;

/// A negative divisor would give some zeros the wrong sign.
static Value *isUnusualDivisor(Builder &b, Value *divisor) {
  return b.CreateOr(b.CreateFCmpULT(divisor, b.getFloat(1 / kLargestDivisor)),
                    b.CreateFCmpUGT(divisor, b.getFloat(kLargestDivisor)));
}

/// Zeros are common, and come out right. So do NaNs.
static Value *hasUnusualDividend(Builder &b, ArrayRef<Value *> dividends) {
  // Orders floats by size, except that zero wraps around to the top.
  auto getKey = [&](Value *x) {
    return b.CreateAdd(b.CreateShl(b.CreateBitCast(x, b.getInt32Ty()), 1),
                       b.getInt32(UINT32_MAX));
  };
  auto getSize = [&](Value *x) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  };
  Value *leastKey = getKey(dividends.front());
  Value *largest = getSize(dividends.front());
  for (Value *dividend : dividends.drop_front()) {
    leastKey = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, leastKey,
                                       getKey(dividend));
    largest = b.CreateMaxNum(largest, getSize(dividend));
  }
  Value *least = b.getFloat(1 / kLargestDividend);
  return b.CreateOr(b.CreateICmpULT(leastKey, getKey(least)),
                    b.CreateFCmpUGT(largest, b.getFloat(kLargestDividend)));
}

namespace {
/// The constants of the three steps, for one divisor.
struct DivisionFactors {
  Value *estimating;
  Value *divisor;
  Value *correcting;
};
} // namespace

/// With these the steps return any dividend unchanged, even zero or infinity.
static DivisionFactors getNeutralFactors(Builder &b) {
  constexpr float kTiny = 0x1p-100F;
  return {b.getFloat(1), b.getFloat(-kTiny), b.getFloat(kTiny)};
}

static Value *takeSteps(Builder &b, Value *dividend, DivisionFactors factors) {
  Value *estimate = b.CreateFMul(dividend, factors.estimating);
  Value *excess =
      b.CreateFMA(factors.divisor, estimate, b.CreateFNeg(dividend));
  Value *quotient =
      b.CreateFMA(b.CreateFNeg(excess), factors.correcting, estimate);
  // LLVM would merge a lone step with a later conversion to f16. That skips a
  // rounding, and keeps two registers for each element until then.
  return quotient->getType()->isVectorTy()
             ? quotient
             : b.CreateArithmeticFence(quotient, quotient->getType());
}

/// An unusual warp replaces its dividends with their quotients, and then takes
/// neutral steps. A branch with two sides would need twice the registers.
static Values divideByReciprocals(KernelEmitter &e, Values dividends,
                                  const Values &divisors, Value *isUnusual,
                                  llvm::function_ref<Values()> divideEach) {
  Builder &b = e.b;
  dividends = b.runIf(isUnusual, dividends, divideEach);
  DivisionFactors neutral = getNeutralFactors(b);
  llvm::DenseMap<Value *, DivisionFactors> factors;
  for (Value *divisor : getDistinct(divisors)) {
    Value *reciprocal = b.CreateFDiv(b.getFloat(1), divisor);
    factors[divisor] = {
        b.CreateSelect(isUnusual, neutral.estimating, reciprocal),
        b.CreateSelect(isUnusual, neutral.divisor, divisor),
        b.CreateSelect(isUnusual, neutral.correcting, reciprocal)};
  }

  size_t width = e.target.hasPackedArithmetic(b.getFloatTy()) ? 2 : 1;
  Values quotients;
  for (size_t first = 0; first < dividends.size(); first += width) {
    auto take = [&](const Values &list) {
      return ArrayRef(list).drop_front(first).take_front(width);
    };
    auto gather = [&](Value *DivisionFactors::*factor) {
      return b.buildVector(llvm::map_to_vector(
          take(divisors), [&](Value *one) { return factors.at(one).*factor; }));
    };
    Value *quotient = takeSteps(b, b.buildVector(take(dividends)),
                                {gather(&DivisionFactors::estimating),
                                 gather(&DivisionFactors::divisor),
                                 gather(&DivisionFactors::correcting)});
    llvm::append_range(quotients, b.splitVector(quotient));
  }
  return quotients;
}

/// Whether `value` is a constant power of two, which LLVM multiplies by.
static bool hasExactReciprocal(Value *value) {
  auto *constant = llvm::dyn_cast<llvm::ConstantFP>(value);
  return constant && constant->getValue().getExactInverse(nullptr);
}

Values emitDivision(KernelEmitter &e, const Values &dividends,
                    const Values &divisors) {
  Builder &b = e.b;
  auto divideEach = [&] {
    return mapElements({dividends, divisors}, [&](ArrayRef<Value *> x) {
      return b.CreateFDiv(x[0], x[1]);
    });
  };
  Values distinctDividends = getDistinct(dividends);
  Values distinctDivisors = getDistinct(divisors);
  if (!dividends.front()->getType()->isFloatTy() ||
      distinctDividends.size() <
          kMinSharingDividends * distinctDivisors.size() ||
      llvm::all_of(distinctDivisors, hasExactReciprocal))
    return divideEach();

  Value *isUnusual = hasUnusualDividend(b, distinctDividends);
  for (Value *divisor : distinctDivisors)
    isUnusual = b.CreateOr(isUnusual, isUnusualDivisor(b, divisor));
  // In a combiner, one divisor may stand for a whole list.
  Values allDivisors = divisors;
  allDivisors.resize(dividends.size(), divisors.front());
  return divideByReciprocals(e, dividends, allDivisors,
                             e.target.anyLane(b, isUnusual), divideEach);
}

} // namespace tilewright::simt
