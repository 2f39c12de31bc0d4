// Elementwise operations on integers and pointers.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/Registers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/ValueTracking.h"

namespace tilewright::simt {

namespace arith = mlir::arith;
namespace math = mlir::math;
using Opcode = llvm::Instruction::BinaryOps;

static std::optional<Opcode> getIntegerOpcode(mlir::Operation *op) {
  return llvm::TypeSwitch<mlir::Operation *, std::optional<Opcode>>(op)
      .Case([](arith::AddIOp) { return Opcode::Add; })
      .Case([](arith::SubIOp) { return Opcode::Sub; })
      .Case([](arith::MulIOp) { return Opcode::Mul; })
      .Case([](arith::DivSIOp) { return Opcode::SDiv; })
      .Case([](arith::DivUIOp) { return Opcode::UDiv; })
      .Case([](arith::RemSIOp) { return Opcode::SRem; })
      .Case([](arith::RemUIOp) { return Opcode::URem; })
      .Case([](arith::AndIOp) { return Opcode::And; })
      .Case([](arith::OrIOp) { return Opcode::Or; })
      .Case([](arith::XOrIOp) { return Opcode::Xor; })
      .Case([](arith::ShLIOp) { return Opcode::Shl; })
      .Case([](arith::ShRSIOp) { return Opcode::AShr; })
      .Case([](arith::ShRUIOp) { return Opcode::LShr; })
      .Default(std::nullopt);
}

static llvm::Intrinsic::ID getIntegerIntrinsic(mlir::Operation *op) {
  namespace id = llvm::Intrinsic;
  return llvm::TypeSwitch<mlir::Operation *, id::ID>(op)
      .Case([](arith::MinSIOp) { return id::smin; })
      .Case([](arith::MinUIOp) { return id::umin; })
      .Case([](arith::MaxSIOp) { return id::smax; })
      .Case([](arith::MaxUIOp) { return id::umax; })
      .Case([](math::AbsIOp) { return id::abs; })
      .Case([](math::CountLeadingZerosOp) { return id::ctlz; })
      .Case([](math::CountTrailingZerosOp) { return id::cttz; })
      .Case([](math::CtPopOp) { return id::ctpop; })
      .Default(id::ID{id::not_intrinsic});
}

static void emitIntegerIntrinsic(KernelEmitter &e, mlir::Operation *op,
                                 llvm::Intrinsic::ID intrinsic) {
  SmallVector<Values> operands = e.getAll(op->getOperands());
  // These take a flag that would make one input poison.
  if (mlir::isa<math::AbsIOp, math::CountLeadingZerosOp,
                math::CountTrailingZerosOp>(op))
    operands.push_back({e.b.getFalse()});
  e.set(op->getResult(0), mapIntrinsic(e.b, intrinsic, operands));
}

/// Division by zero is defined not to trap, while LLVM would conclude from a
/// division that its divisor is not zero.
static void emitIntegerDivision(KernelEmitter &e, mlir::Operation *op,
                                Opcode opcode) {
  Builder &b = e.b;
  // Unsigned division is cheaper.
  if (llvm::all_of(op->getOperands(), [&](mlir::Value operand) {
        return e.axisInfo.lookup(operand).isNonNegative();
      })) {
    bool isQuotient = opcode == Opcode::SDiv || opcode == Opcode::UDiv;
    opcode = isQuotient ? Opcode::UDiv : Opcode::URem;
  }
  SmallVector<Values> operands = e.getAll(op->getOperands());
  operands[1] = mapElements(operands[1], [&](ArrayRef<Value *> x) {
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, x[0],
                                   llvm::ConstantInt::get(x[0]->getType(), 1));
  });
  e.set(op->getResult(0), mapElements(operands, [&](ArrayRef<Value *> x) {
          return b.CreateBinOp(opcode, x[0], x[1]);
        }));
}

/// A shift by the width or more leaves only zeros or the sign. In LLVM it is
/// poison, which would spread to the whole of a mask.
static void emitShift(KernelEmitter &e, mlir::Operation *op, Opcode opcode) {
  Builder &b = e.b;
  unsigned width = b.getBitWidth(e.getElementType(op->getResult(0).getType()));
  std::optional<mlir::ConstantIntRanges> counts =
      e.axisInfo.lookup(op->getOperand(1)).range;
  bool isInRange = counts && counts->umax().ult(width);
  emitElementwise(e, op, [&](ArrayRef<Value *> x) {
    llvm::Type *type = x[0]->getType();
    Value *most = llvm::ConstantInt::get(type, width - 1);
    Value *fits = isInRange ? b.getTrue() : b.CreateICmpULE(x[1], most);
    if (opcode == Opcode::AShr)
      return b.CreateAShr(x[0], b.CreateSelect(fits, x[1], most));
    return b.CreateSelect(fits, b.CreateBinOp(opcode, x[0], x[1]),
                          llvm::Constant::getNullValue(type));
  });
}

static Value *createIntegerOp(Builder &b, Opcode opcode, Value *lhs,
                              Value *rhs) {
  switch (opcode) {
  case Opcode::Add:
    return b.add(lhs, rhs);
  case Opcode::Sub:
    return b.subtract(lhs, rhs);
  case Opcode::Mul:
    return b.multiply(lhs, rhs);
  default:
    return b.CreateBinOp(opcode, lhs, rhs);
  }
}

static llvm::CmpInst::Predicate convertPredicate(arith::CmpIPredicate from) {
  using To = llvm::CmpInst;
  // In the order of arith's enumeration.
  static constexpr std::array kPredicates = {
      To::ICMP_EQ,  To::ICMP_NE,  To::ICMP_SLT, To::ICMP_SLE, To::ICMP_SGT,
      To::ICMP_SGE, To::ICMP_ULT, To::ICMP_ULE, To::ICMP_UGT, To::ICMP_UGE};
  return kPredicates[static_cast<size_t>(from)];
}

/// Where a run of registers is known to hold one value, uses the first for all.
static void shareConstantRuns(KernelEmitter &e, mlir::Value result) {
  auto type = mlir::dyn_cast<mlir::RankedTensorType>(result.getType());
  if (!type)
    return;
  const LinearLayout &layout = e.getLayout(type);
  tt::AxisInfo info = e.axisInfo.lookup(result);
  uint32_t constantBits = 0;
  for (unsigned dim = 0; dim < layout.getRank(); ++dim)
    constantBits |=
        ((info.axes[dim].constancy - 1) << layout.getDimShift(dim)) &
        layout.getDimMask(dim);
  ArrayRef<uint32_t> bases = layout.getBases(Input::Register);
  ttg::Bases shared = llvm::map_to_vector<8>(
      bases, [&](uint32_t basis) { return basis & ~constantBits; });
  e.set(result, renameRegisters(e.get(result), bases, shared));
}

static Value *createMulHigh(Builder &b, Value *lhs, Value *rhs) {
  unsigned bits = lhs->getType()->getIntegerBitWidth();
  llvm::Type *wide = b.getIntNTy(2 * bits);
  Value *product =
      b.CreateMul(b.CreateZExt(lhs, wide), b.CreateZExt(rhs, wide));
  return b.CreateTrunc(b.CreateLShr(product, bits), lhs->getType());
}

/// LLVM moves the constant of a 32-bit `index` into an instruction's immediate
/// field only if the sum cannot wrap around.
static void markIfCarryFree(Builder &b, Value *index) {
  Sum sum = Builder::splitSum(index);
  auto *addition = llvm::dyn_cast<llvm::BinaryOperator>(index);
  if (addition && sum.rest != index && !addition->hasNoSignedWrap() &&
      llvm::MaskedValueIsZero(sum.rest, sum.constant,
                              b.getModule().getDataLayout()))
    addition->setHasNoSignedWrap();
}

/// SplitAddresses.cpp takes the chain of these apart again.
static void emitAddPtr(KernelEmitter &e, tt::AddPtrOp op) {
  auto pointer = mlir::cast<tt::PointerType>(mlir::getElementTypeOrSelf(op));
  llvm::Type *pointee =
      e.b.getStorageType(e.getElementType(pointer.getPointeeType()));
  emitElementwise(e, op, [&](ArrayRef<Value *> x) {
    Value *index = x[1]->getType()->isIntegerTy(1)
                       ? e.b.CreateZExt(x[1], e.b.getInt32Ty())
                       : x[1];
    markIfCarryFree(e.b, index);
    return e.b.CreateGEP(pointee, x[0], index);
  });
}

bool emitIntegerOp(KernelEmitter &e, mlir::Operation *op) {
  Builder &b = e.b;
  if (std::optional<Opcode> opcode = getIntegerOpcode(op)) {
    if (llvm::Instruction::isIntDivRem(*opcode)) {
      emitIntegerDivision(e, op, *opcode);
      shareConstantRuns(e, op->getResult(0));
    } else if (llvm::Instruction::isShift(*opcode)) {
      emitShift(e, op, *opcode);
    } else {
      emitElementwise(e, op, [&](ArrayRef<Value *> x) {
        return createIntegerOp(b, *opcode, x[0], x[1]);
      });
    }
  } else if (llvm::Intrinsic::ID intrinsic = getIntegerIntrinsic(op)) {
    emitIntegerIntrinsic(e, op, intrinsic);
  } else if (auto compare = mlir::dyn_cast<arith::CmpIOp>(op)) {
    emitElementwise(e, op, [&](ArrayRef<Value *> x) {
      return b.CreateICmp(convertPredicate(compare.getPredicate()), x[0], x[1]);
    });
    shareConstantRuns(e, compare);
  } else if (mlir::isa<arith::SelectOp>(op)) {
    emitElementwise(e, op, [&](ArrayRef<Value *> x) {
      return b.CreateSelect(x[0], x[1], x[2]);
    });
  } else if (mlir::isa<tt::MulhiUIOp>(op)) {
    emitElementwise(e, op, [&](ArrayRef<Value *> x) {
      return createMulHigh(b, x[0], x[1]);
    });
  } else if (auto addition = mlir::dyn_cast<tt::AddPtrOp>(op)) {
    emitAddPtr(e, addition);
  } else {
    return false;
  }
  return true;
}

} // namespace tilewright::simt
