#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_EXPANDATOMICS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

LLVM::AtomicOrdering getOrdering(tt::MemSemantic semantic) {
  switch (semantic) {
  case tt::MemSemantic::RELAXED:
    return LLVM::AtomicOrdering::monotonic;
  case tt::MemSemantic::ACQUIRE:
    return LLVM::AtomicOrdering::acquire;
  case tt::MemSemantic::RELEASE:
    return LLVM::AtomicOrdering::release;
  case tt::MemSemantic::ACQUIRE_RELEASE:
    return LLVM::AtomicOrdering::acq_rel;
  }
  llvm_unreachable("unknown memory semantic");
}

LLVM::AtomicBinOp getIntegerUpdate(tt::RMWOp update) {
  switch (update) {
  case tt::RMWOp::AND:
    return LLVM::AtomicBinOp::_and;
  case tt::RMWOp::OR:
    return LLVM::AtomicBinOp::_or;
  case tt::RMWOp::XOR:
    return LLVM::AtomicBinOp::_xor;
  case tt::RMWOp::ADD:
  case tt::RMWOp::FADD:
    return LLVM::AtomicBinOp::add;
  case tt::RMWOp::MAX:
    return LLVM::AtomicBinOp::max;
  case tt::RMWOp::MIN:
    return LLVM::AtomicBinOp::min;
  case tt::RMWOp::UMAX:
    return LLVM::AtomicBinOp::umax;
  case tt::RMWOp::UMIN:
    return LLVM::AtomicBinOp::umin;
  case tt::RMWOp::XCHG:
    return LLVM::AtomicBinOp::xchg;
  }
  llvm_unreachable("unknown atomic update");
}

/// Atomic accesses to one element, which they treat as an integer.
class AtomicCell {
public:
  AtomicCell(Builder &builder, tt::AtomicOpInterface op)
      : builder(builder), type(op->getResultTypes()[0]),
        bitsType(builder.getIntegerType(getElementBits(type))),
        ordering(getOrdering(op.getSem())) {
    Value address = op.getPtr().getDefiningOp<tt::IntToPtrOp>().getSrc();
    pointer = LLVM::IntToPtrOp::create(
        builder, builder.getType<LLVM::LLVMPointerType>(), address);
  }

  Value update(tt::RMWOp kind, Value operand);
  Value compareAndSwap(Value expected, Value desired) {
    Value expectedBits = toBits(expected);
    return fromBits(exchangeBits(expectedBits, toBits(desired)));
  }

private:
  Value toBits(Value value) {
    return builder.createOrFold<arith::BitcastOp>(bitsType, value);
  }
  Value fromBits(Value bits) {
    return builder.createOrFold<arith::BitcastOp>(type, bits);
  }
  Value exchangeBits(Value expected, Value desired);
  Value updateInLoop(arith::AtomicRMWKind kind, Value operand);

  Builder &builder;
  Type type;
  Type bitsType;
  LLVM::AtomicOrdering ordering;
  Value pointer;
};

Value AtomicCell::exchangeBits(Value expected, Value desired) {
  bool acquires = ordering == LLVM::AtomicOrdering::acquire ||
                  ordering == LLVM::AtomicOrdering::acq_rel;
  Value outcome = LLVM::AtomicCmpXchgOp::create(
      builder, pointer, expected, desired, ordering,
      acquires ? LLVM::AtomicOrdering::acquire
               : LLVM::AtomicOrdering::monotonic);
  return LLVM::ExtractValueOp::create(builder, outcome, ArrayRef<int64_t>{0});
}

Value AtomicCell::updateInLoop(arith::AtomicRMWKind kind, Value operand) {
  auto guess =
      LLVM::LoadOp::create(builder, bitsType, pointer, getElementBytes(type));
  guess.setOrdering(LLVM::AtomicOrdering::monotonic);
  auto attempt = [&](ValueRange carried) {
    Value expected = carried[0];
    Value desired = arith::getReductionOp(kind, builder, builder.getLoc(),
                                          fromBits(expected), operand);
    Value found = exchangeBits(expected, toBits(desired));
    Value hasFailed = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                            found, expected);
    return std::pair(hasFailed, Values{found});
  };
  return fromBits(builder.repeat({guess}, attempt)[0]);
}

Value AtomicCell::update(tt::RMWOp kind, Value operand) {
  if (isa<FloatType>(type)) {
    if (kind == tt::RMWOp::FADD || kind == tt::RMWOp::ADD)
      return updateInLoop(arith::AtomicRMWKind::addf, operand);
    if (kind == tt::RMWOp::MAX)
      return updateInLoop(arith::AtomicRMWKind::maxnumf, operand);
    if (kind == tt::RMWOp::MIN)
      return updateInLoop(arith::AtomicRMWKind::minnumf, operand);
  }
  return fromBits(LLVM::AtomicRMWOp::create(
      builder, getIntegerUpdate(kind), pointer, toBits(operand), ordering));
}

void expandAtomic(tt::AtomicOpInterface op) {
  Builder builder(op);
  auto access = [&]() -> Values {
    AtomicCell cell(builder, op);
    if (auto swap = dyn_cast<tt::AtomicCASOp>(*op))
      return {cell.compareAndSwap(swap.getCmp(), swap.getVal())};
    auto update = cast<tt::AtomicRMWOp>(*op);
    return {cell.update(update.getAtomicRmwOp(), update.getVal())};
  };
  auto skip = [&] { return Values{builder.zero(op->getResultTypes()[0])}; };
  op->replaceAllUsesWith(
      op.getMask() ? builder.branch(op.getMask(), access, skip) : access());

  Operation *pointer = op.getPtr().getDefiningOp();
  op->erase();
  if (pointer->use_empty())
    pointer->erase();
}

struct ExpandAtomics : impl::ExpandAtomicsBase<ExpandAtomics> {
  void runOnOperation() override { getOperation().walk(expandAtomic); }
};

} // namespace
} // namespace tilewright::cpu
