// For n = 8, the run x = -8, -7, -6, -5 has the remainders 0, -7, -6, -5. The
// *unbroken* remainder, (x + 1) % n - 1 for negative x, is -8, -7, -6, -5. It
// is contiguous for either sign, and wrong only where it is -|n|. There the
// right element lies |n| further on, at the start of another aligned vector.

#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/tt/Analysis/PointerRange.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_WIDENWRAPPEDLOADS
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {

/// A load or copy whose address is the remainder plus terms that do not involve
/// it.
struct WrappedLoad {
  tt::AccessOpInterface access = nullptr;
  /// The views that take the remainder to the load's shape.
  SmallVector<Operation *> views;
  unsigned dim = 0;
  /// Where a 32-bit sum with the remainder is widened, if it is, and how many
  /// of the views come before that.
  OpOperand *narrowIndex = nullptr;
  size_t narrowViews = 0;
};

/// Where the elements are that a wide access gets wrong.
struct Correction {
  Value pointers;
  Value inBrokenRun;
  Value isWrong;
};

class RemainderRewriter {
public:
  explicit RemainderRewriter(arith::RemSIOp remainder)
      : remainder(remainder), builder(remainder.getLoc(), remainder) {}

  void rewrite(const tt::AxisInfoAnalysis &known);

private:
  bool collectLoads(Value value, WrappedLoad path, DenseSet<Value> &seen);
  Value getFirstElement(Value run);
  Value getScalar(Value splat);
  Value splatLike(Value tensor, Value scalar);
  Value createUnbroken(const tt::AxisInfo &hoped);
  Value markRunStarts(int64_t run);
  Value applyViews(ArrayRef<Operation *> views, Value tensor);
  Value measureCorrection(WrappedLoad &wrapped, Value period);
  Value makeMask(WrappedLoad &wrapped, Value flags);
  Correction locateWrongElements(WrappedLoad &wrapped, Value unbroken,
                                 int64_t run);
  void repair(WrappedLoad &wrapped, Value unbroken, Value mayBeNegative,
              int64_t run);

  arith::RemSIOp remainder;
  ImplicitLocOpBuilder builder;
  SmallVector<WrappedLoad> loads;
};

} // namespace

/// Fails if `value` is used for anything but the addresses of loads.
bool RemainderRewriter::collectLoads(Value value, WrappedLoad path,
                                     DenseSet<Value> &seen) {
  if (!seen.insert(value).second)
    return false;
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    WrappedLoad next = path;
    if (isa<tt::LoadOp, AsyncCopyOp>(user)) {
      next.access = cast<tt::AccessOpInterface>(user);
      loads.push_back(next);
      auto load = dyn_cast<tt::LoadOp>(user);
      return use.getOperandNumber() == 0 && !(load && load.getIsVolatile());
    }
    if (auto loop = dyn_cast<scf::ForOp>(user)) {
      BlockArgument carried = loop.getTiedLoopRegionIterArg(&use);
      return collectLoads(carried, next, seen) &&
             seen.contains(loop.getTiedLoopYieldedValue(carried)->get()) &&
             collectLoads(loop.getTiedLoopResult(&use), next, seen);
    }
    if (auto loop = dyn_cast<scf::ForOp>(user->getParentOp());
        loop && isa<scf::YieldOp>(user))
      return seen.contains(loop.getRegionIterArg(use.getOperandNumber()));
    if (isa<tt::ExpandDimsOp, tt::BroadcastOp>(user))
      next.views.push_back(user);
    else if (!isa<arith::AddIOp, arith::ExtSIOp, tt::AddPtrOp>(user))
      return false;
    if (isa<arith::ExtSIOp, tt::AddPtrOp>(user) &&
        getElementTypeOrSelf(value).isInteger(32)) {
      next.narrowIndex = &use;
      next.narrowViews = next.views.size();
    }
    if (auto expand = dyn_cast<tt::ExpandDimsOp>(user))
      next.dim += expand.getAxis() <= next.dim ? 1 : 0;
    return collectLoads(user->getResult(0), next, seen);
  });
}

Value RemainderRewriter::getScalar(Value splat) {
  if (auto op = splat.getDefiningOp<tt::SplatOp>())
    return op.getSrc();
  SplatElementsAttr constant;
  if (!matchPattern(splat, m_Constant(&constant)))
    return {};
  return arith::ConstantOp::create(builder,
                                   constant.getSplatValue<TypedAttr>());
}

/// Null unless `run` is a sum of splats and ranges.
Value RemainderRewriter::getFirstElement(Value run) {
  if (auto range = run.getDefiningOp<tt::MakeRangeOp>())
    return createIndex(builder, range.getStartAttr().getInt());
  if (auto expand = run.getDefiningOp<tt::ExpandDimsOp>())
    return getFirstElement(expand.getSrc());
  if (auto widened = run.getDefiningOp<arith::ExtSIOp>();
      widened && widened.getIn().getDefiningOp<tt::MakeRangeOp>())
    return castElements(builder, getFirstElement(widened.getIn()),
                        getElementTypeOrSelf(run));
  auto sum = run.getDefiningOp<arith::AddIOp>();
  if (!sum)
    return getScalar(run);
  Value lhs = getFirstElement(sum.getLhs());
  Value rhs = getFirstElement(sum.getRhs());
  return lhs && rhs ? builder.createOrFold<arith::AddIOp>(lhs, rhs) : Value();
}

Value RemainderRewriter::splatLike(Value tensor, Value scalar) {
  return tt::SplatOp::create(
      builder, tt::withElementType(tensor.getType(), scalar.getType()), scalar);
}

Value RemainderRewriter::createUnbroken(const tt::AxisInfo &hoped) {
  Value dividend = remainder.getLhs();
  Type element = getElementTypeOrSelf(dividend);
  Value signBit = arith::ConstantIntOp::create(
      builder, element, element.getIntOrFloatBitWidth() - 1);
  Value sign =
      arith::ShRSIOp::create(builder, dividend, splatLike(dividend, signBit));
  Value shifted = arith::RemSIOp::create(
      builder, arith::SubIOp::create(builder, dividend, sign),
      remainder.getRhs());
  auto unbroken = arith::AddIOp::create(builder, shifted, sign);
  auto promise = [&](StringRef name, int64_t tt::Axis::*fact) {
    SmallVector<int32_t> values;
    for (const tt::Axis &axis : hoped.axes)
      values.push_back(static_cast<int32_t>(axis.*fact));
    unbroken->setAttr(name, builder.getI32TensorAttr(values));
  };
  promise(tt::kContiguityAttr, &tt::Axis::contiguity);
  promise(tt::kDivisibilityAttr, &tt::Axis::divisibility);
  return unbroken;
}

/// Which elements of the remainder start a run. Each register's answer is a
/// constant, so the others cost no code.
Value RemainderRewriter::markRunStarts(int64_t run) {
  auto type = cast<RankedTensorType>(remainder.getType());
  int64_t length = type.getNumElements();
  auto flat = RankedTensorType::get(
      {length}, builder.getI32Type(),
      getEncoding(type.getContext(), getLinearLayout(type).reshape({length})));
  Value range = tt::MakeRangeOp::create(builder, flat, 0, length);
  Value intoRun = arith::AndIOp::create(
      builder, range, splatLike(range, createIndex(builder, run - 1)));
  Value starts =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, intoRun,
                            splatLike(range, createIndex(builder, 0)));
  return tt::ReshapeOp::create(builder, tt::getMaskType(type), starts);
}

Value RemainderRewriter::applyViews(ArrayRef<Operation *> views, Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  for (Operation *view : views) {
    Operation *copy = builder.clone(*view);
    copy->setOperand(0, tensor);
    tensor = copy->getResult(0);
    tensor.setType(tt::withElementType(tensor.getType(), element));
  }
  return tensor;
}

/// How many elements further the pointers are if the remainder is `period`
/// larger. A 32-bit index may wrap around on the way, but not between two
/// elements of a small buffer.
Value RemainderRewriter::measureCorrection(WrappedLoad &wrapped, Value period) {
  Value pointers = wrapped.access.getPtr();
  if (!wrapped.narrowIndex || tt::findSmallBufferArgument(pointers))
    return splatLike(pointers, period);
  Value wrong = wrapped.narrowIndex->get();
  Value right = arith::AddIOp::create(builder, wrong, splatLike(wrong, period));
  Type wide = tt::withElementType(wrong.getType(), builder.getI64Type());
  right = arith::ExtSIOp::create(builder, wide, right);
  wrong = arith::ExtSIOp::create(builder, wide, wrong);
  return applyViews(ArrayRef(wrapped.views).drop_front(wrapped.narrowViews),
                    arith::SubIOp::create(builder, right, wrong));
}

/// Flags on the remainder's elements as a mask for the load.
Value RemainderRewriter::makeMask(WrappedLoad &wrapped, Value flags) {
  flags = applyViews(wrapped.views, flags);
  Value mask = wrapped.access.getMask();
  return mask ? arith::AndIOp::create(builder, flags, mask) : flags;
}

Correction RemainderRewriter::locateWrongElements(WrappedLoad &wrapped,
                                                  Value unbroken, int64_t run) {
  Value period = math::AbsIOp::create(builder, getScalar(remainder.getRhs()));
  Value bound = arith::SubIOp::create(
      builder, arith::ConstantIntOp::create(builder, period.getType(), run),
      period);
  Value inBrokenRun = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::slt, unbroken, splatLike(unbroken, bound));
  Value pointers = wrapped.access.getPtr();
  return {tt::AddPtrOp::create(builder, pointers.getType(), pointers,
                               measureCorrection(wrapped, period)),
          makeMask(wrapped, inBrokenRun),
          makeMask(wrapped, arith::AndIOp::create(builder, inBrokenRun,
                                                  markRunStarts(run)))};
}

/// A prefetched tile is repaired just before the tiles are stored, so that the
/// branch does not come between the load and the dots that hide it.
static Operation *findPlaceForRepair(Operation *load) {
  Operation *place = load->getNextNode();
  if (!load->hasOneUse() || !isa<LocalStoreOp>(*load->user_begin()))
    return place;
  while (!isa<LocalStoreOp>(place) && !mayWriteGlobalMemory(place) &&
         place->getNumRegions() == 0 && place->getNextNode())
    place = place->getNextNode();
  return place;
}

void RemainderRewriter::repair(WrappedLoad &wrapped, Value unbroken,
                               Value mayBeNegative, int64_t run) {
  Operation *access = wrapped.access;
  Value result = access->getResult(0);
  builder.setInsertionPoint(findPlaceForRepair(access));
  auto branch = scf::IfOp::create(builder, result.getType(), mayBeNegative,
                                  /*withElseRegion=*/true);
  result.replaceAllUsesWith(branch.getResult(0));
  builder.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(builder, result);

  builder.setInsertionPointToEnd(branch.thenBlock());
  // A copy is mended once it has arrived. The further group of copies only
  // makes later waits stricter.
  auto copy = dyn_cast<AsyncCopyOp>(access);
  if (copy) {
    Value group = AsyncCommitOp::create(builder, ValueRange(result));
    AsyncWaitOp::create(builder, ValueRange(group));
  }
  auto [pointers, inBrokenRun, isWrong] =
      locateWrongElements(wrapped, unbroken, run);
  if (copy) {
    result = AsyncCopyOp::create(builder, pointers, copy.getDst(), isWrong,
                                 /*keepsMasked=*/true);
  } else {
    auto right = tt::LoadOp::create(builder, pointers, inBrokenRun);
    right.setCache(cast<tt::LoadOp>(access).getCache());
    result = arith::SelectOp::create(builder, isWrong, right, result);
  }
  scf::YieldOp::create(builder, result);
}

void RemainderRewriter::rewrite(const tt::AxisInfoAnalysis &known) {
  DenseSet<Value> seen;
  ArrayRef<int64_t> shape = tt::getShape(remainder.getType());
  unsigned dim = llvm::max_element(shape) - shape.begin();
  if (shape[dim] != llvm::product_of(shape) ||
      !collectLoads(remainder, {.dim = dim}, seen))
    return;
  tt::AxisInfoAnalysis hoped(remainder->getParentOfType<tt::FuncOp>(),
                             {.remainderOfNonNegative = remainder});
  if (known.lookup(remainder).axes == hoped.lookup(remainder).axes)
    return;
  // The repair stays within the vectors that the loads touch anyway.
  int64_t run = hoped.lookup(remainder).getAlignedRun(dim);
  for (WrappedLoad &wrapped : loads) {
    Value pointers = wrapped.access.getPtr();
    int64_t bytes =
        tt::getElementByteWidth(tt::getPointeeType(pointers.getType()));
    run = std::min({run, 16 / bytes,
                    hoped.getAccessWidth(pointers, wrapped.access.getMask(),
                                         wrapped.dim)});
  }
  Value first = getFirstElement(remainder.getLhs());
  if (run < 2 || !first || !getScalar(remainder.getRhs()))
    return;

  // As an unsigned number, this also catches a run that overflows.
  unsigned width = first.getType().getIntOrFloatBitWidth();
  Value lastStart = arith::ConstantIntOp::create(
      builder, first.getType(),
      APInt::getSignedMaxValue(width) -
          (tt::getElementCount(remainder.getType()) - 1));
  Value mayBeNegative = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::ugt, first, lastStart);
  Value unbroken = createUnbroken(hoped.lookup(remainder));
  remainder.replaceAllUsesWith(unbroken);
  for (WrappedLoad &wrapped : loads)
    repair(wrapped, unbroken, mayBeNegative, run);
}

namespace {

struct WidenWrappedLoadsPass
    : impl::WidenWrappedLoadsBase<WidenWrappedLoadsPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<tt::FuncOp>()) {
      SmallVector<arith::RemSIOp> remainders;
      function.walk([&](arith::RemSIOp remainder) {
        if (isa<RankedTensorType>(remainder.getType()))
          remainders.push_back(remainder);
      });
      if (remainders.empty())
        continue;
      tt::AxisInfoAnalysis known(function);
      for (arith::RemSIOp remainder : remainders)
        RemainderRewriter(remainder).rewrite(known);
    }
  }
};

} // namespace

} // namespace tilewright::ttg
