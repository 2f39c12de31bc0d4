// First each operation that computes on a small float is rebuilt in f32, with
// bitcasts at its edges. Then the small types are replaced everywhere, which
// leaves those bitcasts with nothing to do.

#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/Transforms/InlineMath/SmallFloats.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_EXPANDSMALLFLOATS
#include "dialects/tt/Transforms/Passes.h.inc"

namespace {

using inlinemath::Expr;

bool computesElementwise(Operation *op) {
  // These take any bits as they are.
  if (isa<arith::BitcastOp, arith::SelectOp, BitcastOp, ElementwiseInlineAsmOp>(
          op))
    return false;
  return op->hasTrait<OpTrait::Elementwise>() &&
         isa<arith::ArithDialect, math::MathDialect, TTDialect>(
             op->getDialect());
}

/// Whether integers in place of floats would change what `op` means.
bool interpretsFloats(Operation *op) {
  if (auto atomic = dyn_cast<AtomicRMWOp>(op))
    return atomic.getAtomicRmwOp() == RMWOp::FADD;
  return isa<DotOpInterface, PrintOp, vector::ContractionOp,
             vector::MultiDimReductionOp, vector::OuterProductOp,
             vector::ReductionOp, vector::ScanOp>(op);
}

/// Once every operation is rebuilt, only the hardware's conversions are left to
/// make or to read a small float.
bool belongsToConversion(Operation *op) {
  return isa<arith::TruncFOp>(op) ||
         (isa<arith::BitcastOp>(op) &&
          llvm::any_of(op->getUsers(), llvm::IsaPred<arith::ExtFOp>));
}

/// Reads `bits` as `type`. A splat stays one, so that an instruction can take
/// its scalar.
Value restoreFloat(OpBuilder &builder, Value bits, Type type) {
  auto splat = bits.getDefiningOp<vector::BroadcastOp>();
  if (!splat || isa<VectorType>(splat.getSourceType()))
    return arith::BitcastOp::create(builder, bits.getLoc(), type, bits);
  return vector::BroadcastOp::create(
      builder, bits.getLoc(), type,
      restoreFloat(builder, splat.getSource(), getElementTypeOrSelf(type)));
}

bool roundsTowardsZero(Operation *op) {
  if (auto cast = dyn_cast<FpToFpOp>(op))
    return cast.getRounding() == RoundingMode::RTZ;
  auto cast = dyn_cast<arith::TruncFOp>(op);
  return cast && cast.getRoundingmode() == arith::RoundingMode::toward_zero;
}

/// The float type that `op` computes in when its result is a small float.
FloatType getWorkingType(Operation *op, Builder &builder) {
  // Integers beyond f32's precision are within bf16's range.
  bool isFromWideInteger =
      isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
      getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth() > 16;
  if (isFromWideInteger && getElementTypeOrSelf(op->getResult(0)).isBF16())
    return builder.getF64Type();
  return builder.getF32Type();
}

/// Makes a 64-bit integer exact in f64, so that it is rounded only once. A
/// large one keeps a single bit in place of its lowest, to say if any of them
/// is set.
Expr fitToDouble(const Expr &x, bool isSigned) {
  constexpr int64_t kLowBits = 0x7ff;
  Expr shortened = (x | ((x & kLowBits) + kLowBits)) & ~kLowBits;
  Expr magnitude = isSigned ? x ^ shiftRightSigned(x, 63) : x;
  return select((magnitude >> 53) == 0, x, shortened);
}

class ExpandSmallFloatsPass
    : public impl::ExpandSmallFloatsBase<ExpandSmallFloatsPass> {
public:
  using ExpandSmallFloatsBase::ExpandSmallFloatsBase;

  void runOnOperation() override;

private:
  /// Whether the type's elements are to become integers.
  bool isSmall(Type type) const;
  bool isConverted(FloatType format) const;
  bool touchesSmallFloats(Operation *op) const;

  Expr decodeIfSmall(const Expr &x) const;
  Expr roundTo(const Expr &x, Type type, bool towardsZero) const;
  Expr computeInWorkingType(Operation *op, OpBuilder &builder) const;
  void rebuild(Operation *op) const;
  void replaceTypes();
};

bool ExpandSmallFloatsPass::isSmall(Type type) const {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && (element.isF16() ? f16 : element.getWidth() < 32);
}

bool ExpandSmallFloatsPass::isConverted(FloatType format) const {
  return (format.isF16() && llvm::is_contained(converted, "f16")) ||
         (format.isBF16() && llvm::is_contained(converted, "bf16"));
}

bool ExpandSmallFloatsPass::touchesSmallFloats(Operation *op) const {
  auto small = [&](Type type) { return isSmall(type); };
  return llvm::any_of(op->getOperandTypes(), small) ||
         llvm::any_of(op->getResultTypes(), small);
}

Expr ExpandSmallFloatsPass::decodeIfSmall(const Expr &x) const {
  if (!isSmall(x.getElementType()))
    return x;
  auto format = cast<FloatType>(x.getElementType());
  Expr bits = asBits(x);
  if (!isConverted(format))
    return decodeFloat(bits, format);
  return toFloat(
      bits.build<arith::BitcastOp>(x.getValue().getType(), bits.getValue()),
      32);
}

Expr ExpandSmallFloatsPass::roundTo(const Expr &x, Type type,
                                    bool towardsZero) const {
  auto format = cast<FloatType>(getElementTypeOrSelf(type));
  Expr wide = x.getWidth() < 32 ? toFloat(x, 32) : x;
  if (format.getWidth() >= wide.getWidth())
    return toFloat(wide, format.getWidth());
  if (!isSmall(format) && !towardsZero)
    return wide.build<arith::TruncFOp>(type, wide.getValue());
  Expr bits = isConverted(format) && wide.getWidth() == 32 && !towardsZero
                  ? asBits(wide.build<arith::TruncFOp>(type, wide.getValue()))
                  : encodeFloat(wide, format, towardsZero);
  return x.build<arith::BitcastOp>(type, bits.getValue());
}

Expr ExpandSmallFloatsPass::computeInWorkingType(Operation *op,
                                                 OpBuilder &builder) const {
  SmallVector<Expr> operands;
  for (Value operand : op->getOperands())
    operands.push_back(decodeIfSmall({builder, op->getLoc(), operand}));
  if (isa<arith::ExtFOp, arith::TruncFOp, FpToFpOp>(op))
    return operands.front();
  FloatType working = getWorkingType(op, builder);
  if (working.isF64() && operands[0].getWidth() == 64)
    operands[0] = fitToDouble(operands[0], isa<arith::SIToFPOp>(op));

  Operation *copy = builder.clone(*op);
  copy->setOperands(
      llvm::map_to_vector(operands, std::mem_fn(&Expr::getValue)));
  Expr result(builder, op->getLoc(), copy->getResult(0));
  if (isSmall(result.getElementType()))
    result.getValue().setType(result.getTypeWith(working));
  // LLVM could narrow the operation again, and then fuse it with the next.
  if (auto fast = dyn_cast<arith::ArithFastMathInterface>(copy))
    copy->setAttr(
        fast.getFastMathAttrName(),
        builder.getAttr<arith::FastMathFlagsAttr>(arith::FastMathFlags::none));
  return result;
}

void ExpandSmallFloatsPass::rebuild(Operation *op) const {
  OpBuilder builder(op);
  Expr result = computeInWorkingType(op, builder);
  Type type = op->getResult(0).getType();
  if (result.getValue().getType() != type)
    result = roundTo(result, type, roundsTowardsZero(op));
  op->getResult(0).replaceAllUsesWith(result.getValue());
  op->erase();
}

void ExpandSmallFloatsPass::replaceTypes() {
  auto getCarrier = [&](Type type) {
    return IntegerType::get(&getContext(), type.getIntOrFloatBitWidth());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) -> Type {
    return isSmall(type) ? Type(getCarrier(type)) : type;
  });
  // An attribute that names a float type says what the bits in memory mean.
  replacer.addReplacement([](TypeAttr name) {
    bool isKept = isa<FloatType>(name.getValue());
    return std::pair<Attribute, WalkResult>(
        name, isKept ? WalkResult::skip() : WalkResult::advance());
  });
  replacer.addReplacement([&](FloatAttr constant) -> Attribute {
    if (!isSmall(constant.getType()))
      return constant;
    return IntegerAttr::get(getCarrier(constant.getType()),
                            constant.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr constant) -> Attribute {
    if (!isSmall(constant.getType()))
      return constant;
    return constant.bitcast(getCarrier(constant.getElementType()));
  });

  getOperation()->walk([&](Operation *op) {
    if (belongsToConversion(op))
      return;
    // Unlike the replacer's own walk, this reaches attributes held as
    // properties.
    op->setAttrs(
        cast<DictionaryAttr>(replacer.replace(op->getAttrDictionary())));
    replacer.replaceElementsIn(op, /*replaceAttrs=*/false,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
  });
  getOperation()->walk([](Operation *op) {
    if (isa<arith::BitcastOp, BitcastOp>(op) &&
        op->getOperand(0).getType() == op->getResult(0).getType()) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}

void ExpandSmallFloatsPass::runOnOperation() {
  WalkResult walk = getOperation()->walk([&](Operation *op) -> WalkResult {
    if (!touchesSmallFloats(op) && !isa<FpToFpOp>(op))
      return success();
    if (interpretsFloats(op))
      return op->emitOpError("needs operands of a type that the target has");
    if (computesElementwise(op) &&
        !(onlyScalars && isa<ShapedType>(op->getResult(0).getType())))
      rebuild(op);
    return success();
  });
  if (walk.wasInterrupted())
    return signalPassFailure();
  if (onlyScalars)
    return;

  // The types of its operands say which instruction an intrinsic is.
  SmallVector<std::pair<OpOperand *, Type>> intrinsicOperands;
  getOperation()->walk([&](LLVM::CallIntrinsicOp call) {
    for (OpOperand &use : call->getOpOperands())
      if (isSmall(use.get().getType()))
        intrinsicOperands.emplace_back(&use, use.get().getType());
  });
  replaceTypes();
  for (auto [use, type] : intrinsicOperands) {
    OpBuilder builder(use->getOwner());
    use->set(restoreFloat(builder, use->get(), type));
  }
}

} // namespace
} // namespace tilewright::tt
