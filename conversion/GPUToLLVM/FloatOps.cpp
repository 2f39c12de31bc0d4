// Elementwise operations on floats.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/tt/IR/MathOperations.h"
#include "dialects/tt/Transforms/InlineMath/MathFunctions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::simt {

namespace arith = mlir::arith;
namespace math = mlir::math;
using tt::MathFunction;

static llvm::Intrinsic::ID getFloatIntrinsic(mlir::Operation *op) {
  namespace id = llvm::Intrinsic;
  return llvm::TypeSwitch<mlir::Operation *, id::ID>(op)
      .Case([](arith::MaxNumFOp) { return id::maxnum; })
      .Case([](arith::MinNumFOp) { return id::minnum; })
      .Case([](arith::MaximumFOp) { return id::maximum; })
      .Case([](arith::MinimumFOp) { return id::minimum; })
      .Case([](math::AbsFOp) { return id::fabs; })
      .Case([](math::CopySignOp) { return id::copysign; })
      .Case([](math::FloorOp) { return id::floor; })
      .Case([](math::CeilOp) { return id::ceil; })
      .Case([](math::TruncOp) { return id::trunc; })
      .Case([](math::RoundOp) { return id::round; })
      .Case([](math::RoundEvenOp) { return id::roundeven; })
      .Case([](math::FmaOp) { return id::fma; })
      .Case([](tt::PreciseSqrtOp) { return id::sqrt; })
      .Default(id::ID{id::not_intrinsic});
}

/// Uses the vendor's library, or else an expansion into simpler operations.
static Values callLibrary(KernelEmitter &e, mlir::Operation *op,
                          tt::MathSymbol symbol, ArrayRef<Values> operands,
                          llvm::Type *resultType) {
  Values results = mapElements(operands, [&](ArrayRef<Value *> x) {
    return e.target.callMathLibrary(e.b, symbol, x, resultType);
  });
  if (results.front())
    return results;
  SmallVector<mlir::Type> types;
  for (mlir::Value operand : op->getOperands())
    types.push_back(mlir::getElementTypeOrSelf(operand));
  return mapExpansion(
      e, types, operands,
      [&](mlir::OpBuilder &builder, mlir::ValueRange arguments) {
        return buildMathFunction(builder, e.location, symbol, arguments);
      });
}

static Values emitMathFunction(KernelEmitter &e, mlir::Operation *op,
                               MathFunction function, ArrayRef<Values> x) {
  llvm::Type *type = x[0][0]->getType();
  if (type->isFloatTy())
    if (std::optional<Values> results = emitInlineF32(e, function, x))
      return *results;
  if (function == MathFunction::Div)
    return emitDivision(e, x[0], x[1]);
  const tt::MathEntry *entry =
      llvm::find_if(tt::getMathLibrary(), [&](const tt::MathEntry &row) {
        return row.function == function;
      });
  return callLibrary(e, op, {entry, e.b.getBitWidth(type)}, x, type);
}

static Values emitClamp(Builder &b, tt::ClampFOp op, ArrayRef<Values> x) {
  namespace id = llvm::Intrinsic;
  bool keepsNan = op.getPropagateNan() == tt::PropagateNan::ALL;
  Values raised =
      mapIntrinsic(b, keepsNan ? id::maximum : id::maxnum, {x[0], x[1]});
  return mapIntrinsic(b, keepsNan ? id::minimum : id::minnum, {raised, x[2]});
}

/// Computes `op` on operands that are already in a type that LLVM can compute.
static Values computeFloatOp(KernelEmitter &e, mlir::Operation *op,
                             ArrayRef<Values> x) {
  Builder &b = e.b;
  if (llvm::Intrinsic::ID intrinsic = getFloatIntrinsic(op))
    return mapIntrinsic(b, intrinsic, x);
  if (std::optional<MathFunction> function = tt::getMathFunction(op))
    return emitMathFunction(e, op, *function, x);
  return llvm::TypeSwitch<mlir::Operation *, Values>(op)
      .Case([&](arith::AddFOp) {
        return mapArithmetic(e, llvm::Instruction::FAdd, x[0], x[1]);
      })
      .Case([&](arith::SubFOp) {
        return mapArithmetic(e, llvm::Instruction::FSub, x[0], x[1]);
      })
      .Case([&](arith::MulFOp) {
        return mapArithmetic(e, llvm::Instruction::FMul, x[0], x[1]);
      })
      .Case([&](arith::NegFOp) {
        return mapElements(
            x, [&](ArrayRef<Value *> one) { return b.CreateFNeg(one[0]); });
      })
      .Case([&](arith::CmpFOp compare) {
        // In the order of arith's enumeration, which moves ORD and UNO.
        using To = llvm::CmpInst;
        static constexpr std::array kPredicates = {
            To::FCMP_FALSE, To::FCMP_OEQ, To::FCMP_OGT, To::FCMP_OGE,
            To::FCMP_OLT,   To::FCMP_OLE, To::FCMP_ONE, To::FCMP_ORD,
            To::FCMP_UEQ,   To::FCMP_UGT, To::FCMP_UGE, To::FCMP_ULT,
            To::FCMP_ULE,   To::FCMP_UNE, To::FCMP_UNO, To::FCMP_TRUE};
        auto predicate =
            kPredicates[static_cast<size_t>(compare.getPredicate())];
        return mapElements(x, [&](ArrayRef<Value *> pair) {
          return b.CreateFCmp(predicate, pair[0], pair[1]);
        });
      })
      .Case([&](tt::ClampFOp clamp) { return emitClamp(b, clamp, x); });
}

static void emitExternal(KernelEmitter &e, tt::ExternElementwiseOp op) {
  unsigned width =
      op->getNumOperands() == 0
          ? 0
          : e.b.getBitWidth(e.getElementType(op->getOperand(0).getType()));
  std::optional<tt::MathSymbol> symbol =
      tt::lookupMathSymbol(op.getSymbol(), width);
  if (!symbol)
    return e.fail(op, "unknown math function '" + op.getSymbol() + "'");
  e.set(op.getResult(), callLibrary(e, op, *symbol, e.getAll(op->getOperands()),
                                    e.getElementType(op.getType())));
}

bool emitFloatOp(KernelEmitter &e, mlir::Operation *op) {
  if (auto external = mlir::dyn_cast<tt::ExternElementwiseOp>(op)) {
    emitExternal(e, external);
    return true;
  }
  // The library's functions exist only for f32 and f64.
  bool isFunction = !getFloatIntrinsic(op) && tt::getMathFunction(op);
  if (!isFunction && !getFloatIntrinsic(op) &&
      !mlir::isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp,
                 arith::CmpFOp, tt::ClampFOp>(op))
    return false;

  mlir::Type type = mlir::getElementTypeOrSelf(op->getOperand(0));
  unsigned narrowest = isFunction ? 32 : 16;
  mlir::Type computed = type.getIntOrFloatBitWidth() < narrowest
                            ? mlir::Float32Type::get(op->getContext())
                            : type;
  SmallVector<Values> operands = e.getAll(op->getOperands());
  for (auto [operand, source] : llvm::zip(operands, op->getOperands()))
    if (mlir::getElementTypeOrSelf(source) == type)
      operand = convertFloats(e, operand, type, computed);
  Values results = computeFloatOp(e, op, operands);
  if (!mlir::isa<arith::CmpFOp>(op))
    results = convertFloats(e, results, computed, type);
  e.set(op->getResult(0), results);
  return true;
}

} // namespace tilewright::simt
