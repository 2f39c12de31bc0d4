// Floats are computed as doubles and rounded once. For +, -, *, / and sqrt that
// equals rounding the exact result, as a double has over twice their precision.

#include "core/interpreter/Operations.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace tilewright::interpreter {
namespace {

using MaybeTile = std::optional<Tile>;
using OpSwitch = llvm::TypeSwitch<Operation *, MaybeTile>;

/// The operands of one operation, and ways to map a function over them.
class Lanes {
public:
  Lanes(Operation *op, TileRefs operands)
      : in(op->getOperand(0).getType()), out(op->getResult(0).getType()),
        operands(operands) {
    for (const Tile *operand : operands)
      count = std::max(count, operand->size());
  }

  uint64_t get(unsigned operand, size_t lane) const {
    const Tile &tile = *operands[operand];
    return tile[tile.size() == 1 ? 0 : lane];
  }

  /// `compute` takes a lane's number and gives the result's bits.
  template <typename Function>
  Tile mapLanes(Function compute) const {
    Tile result(count);
    for (size_t lane = 0; lane < count; ++lane)
      result[lane] = out.wrap(compute(lane));
    return result;
  }

  /// `compute` takes the bits of each operand.
  template <typename Function>
  Tile mapBits(Function compute) const {
    return mapLanes([&](size_t lane) {
      if constexpr (std::is_invocable_v<Function, uint64_t>)
        return compute(get(0, lane));
      else if constexpr (std::is_invocable_v<Function, uint64_t, uint64_t>)
        return compute(get(0, lane), get(1, lane));
      else
        return compute(get(0, lane), get(1, lane), get(2, lane));
    });
  }

  template <typename Function>
  Tile mapSigned(Function compute) const {
    return mapBits([&](uint64_t a, uint64_t b) {
      return compute(in.toSigned(a), in.toSigned(b));
    });
  }

  Tile mapReal(double (*compute)(double)) const {
    return mapBits(
        [&](uint64_t a) { return out.fromReal(compute(in.toReal(a))); });
  }

  Tile mapReals(double (*compute)(double, double)) const {
    return mapBits([&](uint64_t a, uint64_t b) {
      return out.fromReal(compute(in.toReal(a), in.toReal(b)));
    });
  }

  /// The first operand's type, and the result's.
  const ElementCodec in;
  const ElementCodec out;

private:
  TileRefs operands;
  size_t count = 1;
};

} // namespace

/// Division never traps: by zero it gives 0, and on overflow it wraps.
static uint64_t divideSigned(int64_t a, int64_t b) {
  if (b == -1)
    return -static_cast<uint64_t>(a);
  return b == 0 ? 0 : a / b;
}

static uint64_t remainderSigned(int64_t a, int64_t b) {
  return b == 0 || b == -1 ? 0 : a % b;
}

static MaybeTile evaluateInteger(Operation *op, const Lanes &lanes) {
  using Bits = uint64_t;
  const ElementCodec &in = lanes.in;
  unsigned width = in.getWidth();
  auto bits = [&](auto compute) {
    return [&, compute](auto) { return lanes.mapBits(compute); };
  };
  auto numbers = [&](auto compute) {
    return [&, compute](auto) { return lanes.mapSigned(compute); };
  };
  return OpSwitch(op)
      .Case<arith::AddIOp>(bits(std::plus<Bits>()))
      .Case<arith::SubIOp>(bits(std::minus<Bits>()))
      .Case<arith::MulIOp>(bits(std::multiplies<Bits>()))
      .Case<arith::AndIOp>(bits(std::bit_and<Bits>()))
      .Case<arith::OrIOp>(bits(std::bit_or<Bits>()))
      .Case<arith::XOrIOp>(bits(std::bit_xor<Bits>()))
      .Case<arith::DivSIOp>(numbers(divideSigned))
      .Case<arith::RemSIOp>(numbers(remainderSigned))
      .Case<arith::DivUIOp>(bits([](Bits a, Bits b) { return b ? a / b : 0; }))
      .Case<arith::RemUIOp>(bits([](Bits a, Bits b) { return b ? a % b : 0; }))
      .Case<arith::MinSIOp>(numbers(std::ranges::min))
      .Case<arith::MaxSIOp>(numbers(std::ranges::max))
      .Case<arith::MinUIOp>(bits([](Bits a, Bits b) { return std::min(a, b); }))
      .Case<arith::MaxUIOp>(bits([](Bits a, Bits b) { return std::max(a, b); }))
      .Case<arith::ShLIOp>(
          bits([=](Bits a, Bits b) { return b < width ? a << b : 0; }))
      .Case<arith::ShRUIOp>(
          bits([=](Bits a, Bits b) { return b < width ? a >> b : 0; }))
      .Case<arith::ShRSIOp>(bits([&](Bits a, Bits b) {
        return in.toSigned(a) >> std::min<Bits>(b, 63);
      }))
      .Case<tt::MulhiUIOp>(bits([=](Bits a, Bits b) {
        return static_cast<Bits>(static_cast<__uint128_t>(a) * b >> width);
      }))
      .Case<math::AbsIOp>(
          bits([&](Bits a) { return llvm::AbsoluteValue(in.toSigned(a)); }))
      .Case<math::CtPopOp>(bits([](Bits a) { return std::popcount(a); }))
      .Case<math::CountLeadingZerosOp>(
          bits([=](Bits a) { return width - std::bit_width(a); }))
      .Case<math::CountTrailingZerosOp>(bits([=](Bits a) {
        return std::min<unsigned>(std::countr_zero(a), width);
      }))
      .Case([&](arith::CmpIOp compare) {
        return lanes.mapBits([&](Bits a, Bits b) {
          return arith::applyCmpPredicate(compare.getPredicate(),
                                          APInt(width, a), APInt(width, b));
        });
      })
      .Default(std::nullopt);
}

/// The larger of two numbers, where +0 is larger than -0 and NaN wins.
static double maximum(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  return a > b || (a == b && !std::signbit(a)) ? a : b;
}

static double minimum(double a, double b) { return -maximum(-a, -b); }

/// As `maximum`, but NaN loses.
static double maxNumber(double a, double b) {
  return maximum(std::isnan(a) ? b : a, std::isnan(b) ? a : b);
}

static double minNumber(double a, double b) { return -maxNumber(-a, -b); }

static Tile clamp(tt::ClampFOp op, const Lanes &lanes) {
  bool nanWins = op.getPropagateNan() == tt::PropagateNan::ALL;
  auto larger = nanWins ? maximum : maxNumber;
  auto smaller = nanWins ? minimum : minNumber;
  const ElementCodec &type = lanes.in;
  return lanes.mapBits([&](uint64_t x, uint64_t low, uint64_t high) {
    return type.fromReal(
        smaller(larger(type.toReal(x), type.toReal(low)), type.toReal(high)));
  });
}

static Tile fusedMultiplyAdd(const Lanes &lanes) {
  auto decode = [&](uint64_t bits) {
    return APFloat(lanes.in.getFormat(), APInt(lanes.in.getWidth(), bits));
  };
  return lanes.mapBits([&](uint64_t a, uint64_t b, uint64_t c) {
    APFloat result = decode(a);
    result.fusedMultiplyAdd(decode(b), decode(c), APFloat::rmNearestTiesToEven);
    return result.bitcastToAPInt().getZExtValue();
  });
}

static MaybeTile evaluateFloat(Operation *op, const Lanes &lanes) {
  using Bits = uint64_t;
  const ElementCodec &in = lanes.in;
  Bits sign = in.getSignBit();
  // Some 8-bit types have no -0, and use its bits for NaN.
  auto withSign = [&](Bits a, Bits newSign) {
    bool isUnsigned = (a & ~sign) == 0 && std::isnan(in.toReal(sign));
    return isUnsigned ? a : (a & ~sign) | (newSign & sign);
  };
  auto bits = [&](auto compute) {
    return [&, compute](auto) { return lanes.mapBits(compute); };
  };
  auto reals = [&](double (*compute)(double, double)) {
    return [&, compute](auto) { return lanes.mapReals(compute); };
  };
  return OpSwitch(op)
      .Case<arith::AddFOp>(reals([](double a, double b) { return a + b; }))
      .Case<arith::SubFOp>(reals([](double a, double b) { return a - b; }))
      .Case<arith::MulFOp>(reals([](double a, double b) { return a * b; }))
      .Case<arith::DivFOp, tt::PreciseDivFOp>(
          reals([](double a, double b) { return a / b; }))
      .Case<arith::RemFOp>(reals(std::fmod))
      .Case<arith::MaximumFOp>(reals(maximum))
      .Case<arith::MinimumFOp>(reals(minimum))
      .Case<arith::MaxNumFOp>(reals(maxNumber))
      .Case<arith::MinNumFOp>(reals(minNumber))
      .Case<math::PowFOp>(reals(std::pow))
      .Case<math::FPowIOp>(bits([&](Bits a, Bits b) {
        return in.fromReal(std::pow(in.toReal(a), static_cast<int32_t>(b)));
      }))
      .Case<math::Atan2Op>(reals(std::atan2))
      .Case<arith::NegFOp>(bits([&](Bits a) { return withSign(a, ~a); }))
      .Case<math::AbsFOp>(bits([&](Bits a) { return withSign(a, 0); }))
      .Case<math::CopySignOp>(bits(withSign))
      .Case([&](math::FmaOp) { return fusedMultiplyAdd(lanes); })
      .Case([&](tt::ClampFOp clampOp) { return clamp(clampOp, lanes); })
      .Case([&](arith::CmpFOp compare) {
        return lanes.mapBits([&](Bits a, Bits b) {
          return arith::applyCmpPredicate(compare.getPredicate(),
                                          APFloat(in.toReal(a)),
                                          APFloat(in.toReal(b)));
        });
      })
      .Default(std::nullopt);
}

static MaybeTile evaluateMath(Operation *op, const Lanes &lanes) {
  auto real = [&](double (*compute)(double)) {
    return [&, compute](auto) { return lanes.mapReal(compute); };
  };
  return OpSwitch(op)
      .Case<math::ExpOp>(real(std::exp))
      .Case<math::Exp2Op>(real(std::exp2))
      .Case<math::ExpM1Op>(real(std::expm1))
      .Case<math::LogOp>(real(std::log))
      .Case<math::Log2Op>(real(std::log2))
      .Case<math::Log10Op>(real(std::log10))
      .Case<math::Log1pOp>(real(std::log1p))
      .Case<math::SqrtOp, tt::PreciseSqrtOp>(real(std::sqrt))
      .Case<math::RsqrtOp>(real([](double a) { return 1 / std::sqrt(a); }))
      .Case<math::CbrtOp>(real(std::cbrt))
      .Case<math::SinOp>(real(std::sin))
      .Case<math::CosOp>(real(std::cos))
      .Case<math::TanOp>(real(std::tan))
      .Case<math::AsinOp>(real(std::asin))
      .Case<math::AcosOp>(real(std::acos))
      .Case<math::AtanOp>(real(std::atan))
      .Case<math::SinhOp>(real(std::sinh))
      .Case<math::CoshOp>(real(std::cosh))
      .Case<math::TanhOp>(real(std::tanh))
      .Case<math::AsinhOp>(real(std::asinh))
      .Case<math::AcoshOp>(real(std::acosh))
      .Case<math::AtanhOp>(real(std::atanh))
      .Case<math::ErfOp>(real(std::erf))
      .Case<math::ErfcOp>(real(std::erfc))
      .Case<math::FloorOp>(real(std::floor))
      .Case<math::CeilOp>(real(std::ceil))
      .Case<math::TruncOp>(real(std::trunc))
      .Case<math::RoundOp>(real(std::round))
      .Case<math::RoundEvenOp>(real(std::nearbyint))
      .Default(std::nullopt);
}

static Tile convertToFloat(const Lanes &lanes, bool isSigned) {
  return lanes.mapBits([&](uint64_t a) {
    double nearest = isSigned ? static_cast<double>(lanes.in.toSigned(a))
                              : static_cast<double>(a);
    if (std::abs(nearest) < 0x1p53 || lanes.out.getWidth() == 8)
      return lanes.out.fromReal(nearest);
    // Going through a double would round twice.
    APFloat result(lanes.out.getFormat());
    result.convertFromAPInt(APInt(64, a), isSigned,
                            APFloat::rmNearestTiesToEven);
    return result.bitcastToAPInt().getZExtValue();
  });
}

/// Out of range it saturates, and NaN gives 0.
static Tile convertToInteger(const Lanes &lanes, bool isSigned) {
  return lanes.mapBits([&](uint64_t a) {
    llvm::APSInt result(lanes.out.getWidth(), /*isUnsigned=*/!isSigned);
    bool isExact = false;
    APFloat(lanes.in.toReal(a))
        .convertToInteger(result, APFloat::rmTowardZero, &isExact);
    return result.getZExtValue();
  });
}

static Tile convertFloat(const Lanes &lanes, bool towardZero) {
  llvm::RoundingMode rounding =
      towardZero ? APFloat::rmTowardZero : APFloat::rmNearestTiesToEven;
  return lanes.mapBits([&](uint64_t a) {
    return encodeFloatBits(lanes.in.toReal(a), lanes.out.getFormat(), rounding);
  });
}

static MaybeTile evaluateCast(Operation *op, const Lanes &lanes) {
  return OpSwitch(op)
      .Case<arith::ExtUIOp, arith::TruncIOp, arith::BitcastOp, tt::BitcastOp,
            tt::IntToPtrOp, tt::PtrToIntOp>(
          [&](auto) { return lanes.mapBits([](uint64_t a) { return a; }); })
      .Case([&](arith::ExtSIOp) {
        return lanes.mapBits([&](uint64_t a) { return lanes.in.toSigned(a); });
      })
      .Case([&](arith::SIToFPOp) { return convertToFloat(lanes, true); })
      .Case([&](arith::UIToFPOp) { return convertToFloat(lanes, false); })
      .Case([&](arith::FPToSIOp) { return convertToInteger(lanes, true); })
      .Case([&](arith::FPToUIOp) { return convertToInteger(lanes, false); })
      .Case<arith::ExtFOp, arith::TruncFOp>(
          [&](auto) { return convertFloat(lanes, false); })
      .Case([&](tt::FpToFpOp cast) {
        return convertFloat(lanes, cast.getRounding() == tt::RoundingMode::RTZ);
      })
      .Default(std::nullopt);
}

static Tile addToPointer(tt::AddPtrOp op, const Lanes &lanes) {
  ElementCodec offsets(op.getOffset().getType());
  uint64_t stride = tt::getElementByteWidth(tt::getPointeeType(op.getType()));
  return lanes.mapBits([&](uint64_t address, uint64_t offset) {
    return address + offsets.toSigned(offset) * stride;
  });
}

static MaybeTile callLibrary(tt::ExternElementwiseOp op, const Lanes &lanes) {
  std::optional<tt::MathSymbol> symbol =
      tt::lookupMathSymbol(op.getSymbol(), lanes.in.getWidth());
  if (!symbol)
    return std::nullopt;
  SmallVector<uint64_t, 3> arguments(op->getNumOperands());
  return lanes.mapLanes([&](size_t lane) {
    for (auto [operand, argument] : llvm::enumerate(arguments))
      argument = lanes.get(operand, lane);
    return evaluateMathFunction(*symbol, arguments);
  });
}

static MaybeTile evaluateOther(Operation *op, const Lanes &lanes) {
  return OpSwitch(op)
      .Case([&](tt::AddPtrOp add) { return addToPointer(add, lanes); })
      .Case([&](arith::SelectOp) {
        return lanes.mapBits([](uint64_t condition, uint64_t a, uint64_t b) {
          return condition ? a : b;
        });
      })
      .Case([&](tt::ExternElementwiseOp call) {
        return callLibrary(call, lanes);
      })
      .Default(std::nullopt);
}

std::optional<Tile> evaluateElementwise(Operation *op, TileRefs operands) {
  if (!op->hasTrait<OpTrait::Elementwise>() || operands.empty() ||
      op->getNumResults() != 1)
    return std::nullopt;
  Lanes lanes(op, operands);
  for (auto evaluate : {evaluateInteger, evaluateOther, evaluateFloat,
                        evaluateCast, evaluateMath})
    if (MaybeTile result = evaluate(op, lanes))
      return result;
  return std::nullopt;
}

} // namespace tilewright::interpreter
