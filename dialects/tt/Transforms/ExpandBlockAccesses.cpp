#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_EXPANDBLOCKACCESSES
#include "dialects/tt/Transforms/Passes.h.inc"

namespace {

/// The scalars that replace a block pointer or a descriptor. Sizes, strides and
/// offsets are i64. A descriptor's offsets are zero until an access gives them.
struct StridedArray {
  static StridedArray unflatten(ValueRange values) {
    ValueRange lists = values.drop_front(3);
    size_t rank = lists.size() / 3;
    return {values[0],
            values[1],
            values[2],
            lists.take_front(rank),
            lists.slice(rank, rank),
            lists.take_back(rank)};
  }

  SmallVector<Value> flatten() const {
    SmallVector<Value> values = {base, padsWithNaN, roundsToTf32};
    llvm::append_range(values,
                       llvm::concat<const Value>(sizes, strides, offsets));
    return values;
  }

  Value base;
  Value padsWithNaN;
  Value roundsToTf32;
  SmallVector<Value> sizes;
  SmallVector<Value> strides;
  SmallVector<Value> offsets;
};

/// The elements that one access touches. A null mask is all of them.
struct Footprint {
  Value pointers;
  Value mask;
};

} // namespace

/// The block behind a block pointer or a descriptor, or else null.
static RankedTensorType getBlockOf(Type type) {
  if (isBlockPointer(type))
    return cast<RankedTensorType>(getPointeeType(type));
  if (auto descriptor = dyn_cast<TensorDescType>(type))
    return descriptor.getBlockType().clone(descriptor.getValueElementType());
  return {};
}

static Value toI64(TileBuilder &builder, Value value) {
  Type type = withElementType(value.getType(), builder.getI64Type());
  if (type == value.getType())
    return value;
  return builder.createOrFold<arith::ExtSIOp>(type, value);
}

static SmallVector<Value> toI64(TileBuilder &builder, ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value v) { return toI64(builder, v); });
}

/// `size` coordinates from the i64 `start` on.
static Value buildCoordinates(TileBuilder &builder, Value start, int64_t size) {
  auto type = RankedTensorType::get({size}, builder.getI32Type());
  Value range = toI64(builder, MakeRangeOp::create(builder, type, 0, size));
  return arith::AddIOp::create(builder, builder.broadcast(start, size), range);
}

/// `coordinates` has one vector of i64 for each dimension.
static Footprint buildFootprint(TileBuilder &builder, const StridedArray &array,
                                ArrayRef<Value> coordinates,
                                function_ref<bool(unsigned)> isChecked) {
  Value offsets;
  Value mask;
  for (unsigned dim = 0; dim < coordinates.size(); ++dim) {
    Value index = coordinates[dim];
    for (unsigned other = 0; other < coordinates.size(); ++other)
      if (other != dim)
        index = ExpandDimsOp::create(builder, index, other);
    auto repeat = [&](Value scalar) {
      return builder.broadcast(scalar, getShape(index.getType()));
    };
    Value step =
        arith::MulIOp::create(builder, index, repeat(array.strides[dim]));
    offsets = builder.accumulate<arith::AddIOp>(offsets, step);
    if (!isChecked(dim))
      continue;
    Expr afterStart = builder.expr(index) >= 0;
    Expr beforeEnd =
        builder.expr(index) < builder.expr(repeat(array.sizes[dim]));
    mask = builder.accumulate<arith::AndIOp>(
        mask, (afterStart & beforeEnd).getValue());
  }
  ArrayRef<int64_t> shape = getShape(offsets.getType());
  Value pointers =
      AddPtrOp::create(builder, builder.broadcast(array.base, shape), offsets);
  return {pointers, mask ? builder.broadcast(mask, shape) : Value()};
}

static Footprint getBlockFootprint(TileBuilder &builder,
                                   const StridedArray &array, Value handle,
                                   function_ref<bool(unsigned)> isChecked) {
  SmallVector<Value> coordinates;
  for (auto [start, size] :
       llvm::zip(array.offsets, getBlockOf(handle.getType()).getShape()))
    coordinates.push_back(buildCoordinates(builder, start, size));
  return buildFootprint(builder, array, coordinates, isChecked);
}

template <typename Op>
static Footprint getPointerFootprint(TileBuilder &builder, Op op,
                                     const StridedArray &array) {
  return getBlockFootprint(builder, array, op.getPtr(), [&](unsigned dim) {
    return llvm::is_contained(op.getBoundaryCheck(), static_cast<int32_t>(dim));
  });
}

template <typename Op>
static Footprint getDescriptorFootprint(TileBuilder &builder, Op op,
                                        const StridedArray &array) {
  auto always = [](unsigned) { return true; };
  if constexpr (llvm::is_one_of<Op, DescriptorGatherOp,
                                DescriptorScatterOp>::value) {
    Value rows = toI64(builder, op.getXOffsets());
    Value columns =
        buildCoordinates(builder, toI64(builder, op.getYOffset()),
                         getBlockOf(op.getDesc().getType()).getShape().back());
    return buildFootprint(builder, array, {rows, columns}, always);
  } else {
    StridedArray moved = array;
    moved.offsets = toI64(builder, op.getIndices());
    return getBlockFootprint(builder, moved, op.getDesc(), always);
  }
}

/// What a load gives outside the array; null if nothing lies outside.
static Value buildPadding(TileBuilder &builder, const Footprint &footprint,
                          Value padsWithNaN) {
  if (!footprint.mask)
    return {};
  Type type = getPointeeType(footprint.pointers.getType());
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  if (!real)
    return builder.zero(type);
  Value nan = arith::ConstantFloatOp::create(
      builder, real, APFloat::getQNaN(real.getFloatSemantics()));
  Value padding =
      arith::SelectOp::create(builder, padsWithNaN, nan, builder.zero(real));
  return builder.broadcast(padding, getShape(type));
}

/// Each `expandBlockOp` returns what replaces the operation's result. `first`
/// is what replaces its first operand.
static SmallVector<Value> expandBlockOp(TileBuilder &builder,
                                        MakeTensorPtrOp op, ValueRange first) {
  Value no = builder.zero(builder.getI1Type());
  return StridedArray{first.front(),
                      no,
                      no,
                      op.getShape(),
                      op.getStrides(),
                      toI64(builder, op.getOffsets())}
      .flatten();
}

static SmallVector<Value> expandBlockOp(TileBuilder &builder,
                                        MakeTensorDescOp op, ValueRange first) {
  auto flag = [&](bool isSet) {
    return builder.integer(builder.getI1Type(), isSet ? 1 : 0);
  };
  SmallVector<Value> offsets(op.getShape().size(),
                             builder.zero(builder.getI64Type()));
  return StridedArray{first.front(),
                      flag(op.getPadding() == PaddingOption::PAD_NAN),
                      flag(op->hasAttr(kRoundsToTf32Attr)),
                      toI64(builder, op.getShape()),
                      op.getStrides(),
                      offsets}
      .flatten();
}

static SmallVector<Value> expandBlockOp(TileBuilder &builder, AdvanceOp op,
                                        ValueRange first) {
  StridedArray array = StridedArray::unflatten(first);
  for (auto [offset, step] : llvm::zip(array.offsets, op.getOffsets()))
    offset = arith::AddIOp::create(builder, offset, toI64(builder, step));
  return array.flatten();
}

static SmallVector<Value> expandBlockOp(TileBuilder &builder, LoadOp op,
                                        ValueRange first) {
  Footprint footprint =
      getPointerFootprint(builder, op, StridedArray::unflatten(first));
  bool padsWithNaN = op.getPadding() == PaddingOption::PAD_NAN;
  Value padding =
      buildPadding(builder, footprint,
                   builder.integer(builder.getI1Type(), padsWithNaN ? 1 : 0));
  return {LoadOp::create(builder, footprint.pointers, footprint.mask, padding,
                         op.getCache(), op.getEvict(), op.getIsVolatile())};
}

static SmallVector<Value> expandBlockOp(TileBuilder &builder, StoreOp op,
                                        ValueRange first) {
  Footprint footprint =
      getPointerFootprint(builder, op, StridedArray::unflatten(first));
  StoreOp::create(builder, footprint.pointers, op.getValue(), footprint.mask,
                  op.getCache(), op.getEvict());
  return {};
}

static RMWOp getIntegerUpdate(DescriptorReduceKind kind, bool isUnsigned) {
  if (isUnsigned && kind == DescriptorReduceKind::MIN)
    return RMWOp::UMIN;
  if (isUnsigned && kind == DescriptorReduceKind::MAX)
    return RMWOp::UMAX;
  // The two enumerations spell each update alike.
  return *symbolizeRMWOp(stringifyDescriptorReduceKind(kind));
}

static void buildReduction(TileBuilder &builder, DescriptorReduceOp op,
                           Footprint footprint, Value block) {
  auto update = [&](RMWOp kind, Value where) {
    AtomicRMWOp::create(builder, block.getType(), kind, footprint.pointers,
                        block, builder.both(footprint.mask, where),
                        MemSemantic::RELAXED, MemSyncScope::GPU);
  };
  DescriptorReduceKind kind = op.getKind();
  Type element = op.getDesc().getType().getBlockType().getElementType();
  if (element.isInteger())
    return update(getIntegerUpdate(kind, element.isUnsignedInteger()), {});
  if (kind == DescriptorReduceKind::ADD)
    return update(RMWOp::FADD, {});

  Type integer = builder.getIntegerType(getElementBitWidth(element));
  block = builder.bitcast(block, integer);
  footprint.pointers =
      builder.bitcast(footprint.pointers, PointerType::get(integer));
  if (kind != DescriptorReduceKind::MIN && kind != DescriptorReduceKind::MAX)
    return update(getIntegerUpdate(kind, /*isUnsigned=*/false), {});

  // Positive floats order as their bits do, and negative ones in reverse.
  Value isNegative = (builder.expr(block) < 0).getValue();
  bool isMax = kind == DescriptorReduceKind::MAX;
  update(isMax ? RMWOp::MAX : RMWOp::MIN, builder.negate(isNegative));
  update(isMax ? RMWOp::UMIN : RMWOp::UMAX, isNegative);
}

/// Rounds to nearest even if `rounds` holds. NaN stays as it is.
static Value roundToTf32(TileBuilder &builder, Value block, Value rounds) {
  if (!getElementTypeOrSelf(block).isF32() || matchPattern(rounds, m_Zero()))
    return block;
  constexpr int64_t kDroppedBits = 13;
  constexpr int64_t kUnit = int64_t{1} << kDroppedBits;
  Expr bits = builder.expr(builder.bitcast(block, builder.getI32Type()));
  Expr isOdd = (bits >> kDroppedBits) & 1;
  Expr half = isOdd + ((kUnit / 2) - 1);
  Value rounded = ((bits + half) & -kUnit).getValue();
  Value isNumber =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::ORD, block, block);
  return arith::SelectOp::create(
      builder,
      builder.both(isNumber,
                   builder.broadcast(rounds, getShape(block.getType()))),
      builder.bitcast(rounded, builder.getF32Type()), block);
}

/// Any access through a descriptor.
template <typename Op>
static SmallVector<Value> expandBlockOp(TileBuilder &builder, Op op,
                                        ValueRange first) {
  StridedArray array = StridedArray::unflatten(first);
  Footprint footprint = getDescriptorFootprint(builder, op, array);
  if constexpr (Op::template hasTrait<OpTrait::OneResult>()) {
    Value padding = buildPadding(builder, footprint, array.padsWithNaN);
    auto block =
        LoadOp::create(builder, footprint.pointers, footprint.mask, padding);
    if constexpr (std::is_same_v<Op, DescriptorLoadOp>)
      block.setCache(op.getCache());
    Value rounded = roundToTf32(builder, block, array.roundsToTf32);
    return {builder.reshape(rounded, op.getType().getShape())};
  } else {
    Value block =
        builder.reshape(op.getSrc(), getShape(footprint.pointers.getType()));
    if constexpr (std::is_same_v<Op, DescriptorReduceOp>)
      buildReduction(builder, op, footprint, block);
    else
      StoreOp::create(builder, footprint.pointers, block, footprint.mask,
                      CacheModifier::NONE);
    return {};
  }
}

namespace {

template <typename Op>
struct ExpandBlockOp : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;
  using typename OpConversionPattern<Op>::OneToNOpAdaptor;

  LogicalResult
  matchAndRewrite(Op op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    TileBuilder builder(op.getLoc(), rewriter);
    SmallVector<Value> results =
        expandBlockOp(builder, op, adaptor.getOperands().front());
    if (results.empty())
      rewriter.eraseOp(op);
    else
      rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }
};

struct SplitSelect : OpConversionPattern<arith::SelectOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(arith::SelectOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> parts;
    for (auto [a, b] :
         llvm::zip(adaptor.getTrueValue(), adaptor.getFalseValue()))
      parts.push_back(arith::SelectOp::create(
          rewriter, op.getLoc(), adaptor.getCondition().front(), a, b));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

struct SplitPoison : OpConversionPattern<ub::PoisonOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ub::PoisonOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getTypeConverter()->convertType(op.getType(), types)))
      return failure();
    SmallVector<Value> parts;
    for (Type type : types)
      parts.push_back(ub::PoisonOp::create(rewriter, op.getLoc(), type));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

struct ExpandBlockAccessesPass
    : impl::ExpandBlockAccessesBase<ExpandBlockAccessesPass> {
  using Base::Base;
  void runOnOperation() override;
};

} // namespace

static LogicalResult flattenBlockType(Type type, SmallVectorImpl<Type> &parts) {
  RankedTensorType block = getBlockOf(type);
  if (!block) {
    parts.push_back(type);
    return success();
  }
  Builder builder(type.getContext());
  parts.push_back(PointerType::get(block.getElementType()));
  parts.append(2, builder.getI1Type());
  parts.append(3 * block.getRank(), builder.getI64Type());
  return success();
}

void ExpandBlockAccessesPass::runOnOperation() {
  auto givesBlock = [](Operation *op) {
    return llvm::any_of(op->getResultTypes(), getBlockOf);
  };
  if (!anyOp(getOperation(), givesBlock))
    return;

  TypeConverter converter;
  converter.addConversion(flattenBlockType);
  if (keepDescriptors)
    converter.addConversion([](TensorDescType type) { return type; });
  ConversionTarget target(getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });

  RewritePatternSet patterns(&getContext());
  patterns.add<
      ExpandBlockOp<MakeTensorPtrOp>, ExpandBlockOp<MakeTensorDescOp>,
      ExpandBlockOp<AdvanceOp>, ExpandBlockOp<LoadOp>, ExpandBlockOp<StoreOp>,
      ExpandBlockOp<DescriptorLoadOp>, ExpandBlockOp<DescriptorStoreOp>,
      ExpandBlockOp<DescriptorReduceOp>, ExpandBlockOp<DescriptorGatherOp>,
      ExpandBlockOp<DescriptorScatterOp>, SplitSelect, SplitPoison>(
      converter, &getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  if (failed(
          applyPartialConversion(getOperation(), target, std::move(patterns))))
    signalPassFailure();
}

} // namespace tilewright::tt
