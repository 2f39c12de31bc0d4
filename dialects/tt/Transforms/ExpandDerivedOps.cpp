#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_EXPANDDERIVEDOPS
#include "dialects/tt/Transforms/Passes.h.inc"

static LogicalResult expandCat(CatOp op, PatternRewriter &rewriter) {
  // Any order would do, but users expect the first operand first.
  TileBuilder builder(op.getLoc(), rewriter);
  int64_t count = op.getLhs().getType().getNumElements();
  Value rows = builder.interleave(builder.reshape(op.getLhs(), {1, count}),
                                  builder.reshape(op.getRhs(), {1, count}),
                                  /*axis=*/0);
  rewriter.replaceOp(op, builder.reshape(rows, op.getType().getShape()));
  return success();
}

static LogicalResult expandApproxDiv(ApproxDivFOp op,
                                     PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::DivFOp>(op, op.getX(), op.getY());
  return success();
}

static LogicalResult expandClampF(math::ClampFOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ClampFOp>(op, op.getValue(), op.getMin(),
                                        op.getMax(), PropagateNan::ALL);
  return success();
}

static LogicalResult expandSincos(math::SincosOp op,
                                  PatternRewriter &rewriter) {
  Value sine = math::SinOp::create(rewriter, op.getLoc(), op.getOperand());
  Value cosine = math::CosOp::create(rewriter, op.getLoc(), op.getOperand());
  rewriter.replaceOp(op, {sine, cosine});
  return success();
}

/// Squares and multiplies, once for each bit of the exponent.
static LogicalResult expandIPowI(math::IPowIOp op, PatternRewriter &rewriter) {
  Expr base(rewriter, op.getLoc(), op.getLhs());
  Expr exponent(rewriter, op.getLoc(), op.getRhs());
  Expr zero = base.like(0);
  Expr one = base.like(1);
  Expr power = one;
  for (unsigned bit : llvm::reverse(llvm::seq(base.getWidth()))) {
    Expr factor = select(((exponent >> bit) & one) == zero, one, base);
    power = power * power * factor;
  }
  // A negative exponent gives a fraction, and so 0, unless the base is 1 or -1.
  Expr isNegative = exponent < zero;
  Expr isFraction = isNegative & (abs(base) != one);
  rewriter.replaceOp(op, select(isFraction, zero, power).getValue());
  return success();
}

/// Compares the magnitude with the largest finite number, and not with
/// infinity, which some types lack.
template <typename Op, arith::CmpFPredicate ToLargest>
static LogicalResult expandFloatTest(Op op, PatternRewriter &rewriter) {
  Expr size = abs(Expr(rewriter, op.getLoc(), op.getOperand()));
  const llvm::fltSemantics &format =
      cast<FloatType>(size.getElementType()).getFloatSemantics();
  Expr largest = size.like(APFloat::getLargest(format).convertToDouble());
  Expr result =
      size.build<arith::CmpFOp>(ToLargest, size.getValue(), largest.getValue());
  if (isa<math::IsNormalOp>(op))
    result = result &
             (size >= APFloat::getSmallestNormalized(format).convertToDouble());
  rewriter.replaceOp(op, result.getValue());
  return success();
}

/// Kernels bias a negative exponent with `e.to(tl.uint8) + 127`. That works on
/// GPUs, which have no conversion to so narrow a type, and so go through i32.
static LogicalResult expandNarrowFPToUI(arith::FPToUIOp op,
                                        PatternRewriter &rewriter) {
  unsigned width = getElementBitWidth(op.getType());
  if (width != 8 && width != 16)
    return failure();
  Type wide = withElementType(op.getType(), rewriter.getI32Type());
  Expr number(rewriter, op.getLoc(),
              arith::FPToSIOp::create(rewriter, op.getLoc(), wide, op.getIn()));
  Expr limited = min(number, number.like((1 << width) - 1));
  rewriter.replaceOp(op, resizeUnsigned(limited, width).getValue());
  return success();
}

static LogicalResult expandPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  if (isa<TensorDescType>(op.getType()))
    return failure();
  rewriter.replaceOp(op, TileBuilder(op.getLoc(), rewriter).zero(op.getType()));
  return success();
}

template <typename Op>
static LogicalResult dropOp(Op op, PatternRewriter &rewriter) {
  rewriter.eraseOp(op);
  return success();
}

/// Applies an integer update to the bits that `op.getPtr()` points to, and
/// returns their old value. A null `value` is zero.
template <typename Op>
static Value updateBits(TileBuilder &builder, Op op, RMWOp kind, Value value,
                        Value mask) {
  Type type = getPointeeType(op.getPtr().getType());
  Type integer = builder.getIntegerType(getElementBitWidth(type));
  Type bits = withElementType(type, integer);
  Value address = builder.bitcast(op.getPtr(), PointerType::get(integer));
  value = value ? builder.bitcast(value, integer) : builder.zero(bits);
  Value old = AtomicRMWOp::create(builder, bits, kind, address, value, mask,
                                  op.getSem(), op.getScope());
  return builder.bitcast(old, getElementTypeOrSelf(type));
}

static LogicalResult expandAtomicLoad(AtomicLoadOp op,
                                      PatternRewriter &rewriter) {
  TileBuilder builder(op.getLoc(), rewriter);
  rewriter.replaceOp(op, updateBits(builder, op, RMWOp::OR, {}, op.getMask()));
  return success();
}

static LogicalResult expandAtomicStore(AtomicStoreOp op,
                                       PatternRewriter &rewriter) {
  TileBuilder builder(op.getLoc(), rewriter);
  updateBits(builder, op, RMWOp::XCHG, op.getValue(), op.getMask());
  return dropOp(op, rewriter);
}

/// There is no clock, so each try counts as this much of a timeout.
constexpr int64_t kNanosecondsPerPoll = 100;

static LogicalResult expandAtomicPoll(AtomicPollOp op,
                                      PatternRewriter &rewriter) {
  TileBuilder builder(op.getLoc(), rewriter);
  Type i64 = builder.getI64Type();
  SmallVector<Value> initial = {builder.zero(op.getType()), builder.zero(i64)};

  auto buildTry = [&](OpBuilder &nested, Location loc, ValueRange state) {
    TileBuilder body(loc, nested);
    Value seen = updateBits(body, op, RMWOp::OR, {}, body.negate(state[0]));
    Value matches = arith::CmpIOp::create(body, arith::CmpIPredicate::eq, seen,
                                          op.getExpected());
    Value done = arith::OrIOp::create(body, state[0], matches);
    Value waited = arith::AddIOp::create(
        body, state[1], body.integer(i64, kNanosecondsPerPoll));
    Value hasTime;
    if (op.getTimeout())
      hasTime = arith::CmpIOp::create(body, arith::CmpIPredicate::ult, state[1],
                                      op.getTimeout());
    Value again = body.both(body.any(body.negate(done)), hasTime);
    scf::ConditionOp::create(body, again, ValueRange{done, waited});
  };
  auto forward = [](OpBuilder &nested, Location loc, ValueRange state) {
    scf::YieldOp::create(nested, loc, state);
  };
  auto loop = scf::WhileOp::create(builder, ValueRange(initial).getTypes(),
                                   initial, buildTry, forward);
  rewriter.replaceOp(op, loop.getResult(0));
  return success();
}

template <typename Op>
static LogicalResult unpackCachePolicy(Op op, PatternRewriter &rewriter) {
  constexpr StringLiteral kName = "cachePolicy";
  auto policy = op->template getAttrOfType<CachePolicyAttr>(kName);
  if (!policy)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.setCache(policy.getCacheModifier());
    op.setEvict(policy.getEvictionPolicy());
    op->removeAttr(kName);
  });
  return success();
}

namespace {

/// Matches by name, as `ttg` depends on `tt` and not the other way round.
struct RespellBarrier : RewritePattern {
  explicit RespellBarrier(MLIRContext *context)
      : RewritePattern("ttg.barrier", /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<gpu::BarrierOp>(op);
    return success();
  }
};

struct ExpandDerivedOpsPass : impl::ExpandDerivedOpsBase<ExpandDerivedOpsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(expandCat);
    patterns.add(expandApproxDiv);
    patterns.add(expandNarrowFPToUI);
    patterns.add(expandPoison);
    patterns.add(expandAtomicLoad);
    patterns.add(expandAtomicStore);
    patterns.add(expandAtomicPoll);
    patterns.add(dropOp<GridDependencyWaitOp>);
    patterns.add(dropOp<GridDependencyLaunchDependentsOp>);
    patterns.add(unpackCachePolicy<LoadOp>);
    patterns.add(unpackCachePolicy<StoreOp>);
    patterns.add<RespellBarrier>(&getContext());
    using enum arith::CmpFPredicate;
    patterns.add(expandClampF);
    patterns.add(expandSincos);
    patterns.add(expandIPowI);
    patterns.add(expandFloatTest<math::IsNaNOp, UNO>);
    patterns.add(expandFloatTest<math::IsInfOp, OGT>);
    patterns.add(expandFloatTest<math::IsFiniteOp, OLE>);
    patterns.add(expandFloatTest<math::IsNormalOp, OLE>);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
    getOperation().walk([](LoadOp load) {
      if (load.getCache() == CacheModifier::CV)
        load.setIsVolatile(true);
    });
  }
};

} // namespace
} // namespace tilewright::tt
