#include "conversion/CPU/Passes.h"

#include "conversion/CPU/TritonToLinalg/Factors.h"
#include "conversion/CPU/TritonToLinalg/Reductions.h"
#include "dialects/cpu/Analysis/Combiners.h"
#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/PrintFormat.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_CONVERTTRITONTOLINALG
#include "conversion/CPU/Passes.h.inc"

namespace {

using Subscripts = SmallVector<AffineExpr>;
using BodyBuilder = function_ref<Value(ValueRange elements)>;

RankedTensorType getTileType(Value tile) {
  return cast<RankedTensorType>(tile.getType());
}

bool isTileType(Type type) { return isa<RankedTensorType>(type); }

Subscripts identity(Builder &builder, int64_t rank) {
  return Subscripts(builder.getMultiDimIdentityMap(rank).getResults());
}

Value emptyTile(Builder &builder, RankedTensorType type) {
  return tensor::EmptyOp::create(builder, type, ValueRange());
}

Value fill(Builder &builder, Value scalar, RankedTensorType type) {
  return linalg::FillOp::create(builder, scalar, emptyTile(builder, type))
      .getResult(0);
}

Value position(Builder &builder, int64_t dim, Type type) {
  return builder.castInteger(linalg::IndexOp::create(builder, dim), type);
}

/// A tile of `type`, each element of which `body` computes from the element
/// at `subscripts` of each input.
Value generic(Builder &builder, RankedTensorType type, ValueRange inputs,
              const Subscripts &subscripts, BodyBuilder body) {
  int64_t rank = type.getRank();
  SmallVector<AffineMap> maps(
      inputs.size(), AffineMap::get(rank, 0, subscripts, type.getContext()));
  maps.push_back(builder.getMultiDimIdentityMap(rank));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  auto yield = [&](OpBuilder &, Location, ValueRange elements) {
    linalg::YieldOp::create(builder, body(elements.drop_back()));
  };
  return linalg::GenericOp::create(builder, TypeRange{type}, inputs,
                                   emptyTile(builder, type), maps, iterators,
                                   yield)
      .getResult(0);
}

/// The same, from the elements at the same place.
Value mapElements(Builder &builder, RankedTensorType type, ValueRange inputs,
                  BodyBuilder body) {
  return generic(builder, type, inputs, identity(builder, type.getRank()),
                 body);
}

Value rearrange(Builder &builder, Value source, const Subscripts &subscripts,
                Value result) {
  return generic(builder, getTileType(result), source, subscripts,
                 [](ValueRange elements) { return elements[0]; });
}

Value convertElementwise(Builder &builder, Operation *op) {
  Values tiles = llvm::filter_to_vector(
      op->getOperands(), [](Value v) { return isTileType(v.getType()); });
  // A store gives its value, because a linalg.generic needs a result.
  auto store = dyn_cast<tt::StoreOp>(op);
  Value result = store ? store.getValue() : op->getResult(0);
  RankedTensorType type = getTileType(result);
  return mapElements(builder, type, tiles, [&](ValueRange args) {
    IRMapping elements;
    elements.map(tiles, args);
    Operation *scalar = builder.clone(*op, elements);
    for (Value element : scalar->getResults())
      element.setType(type.getElementType());
    return elements.lookup(result);
  });
}

Value convert(Builder &builder, arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat)
    return {};
  return fill(builder, builder.constant(splat.getSplatValue<TypedAttr>()),
              getTileType(op));
}

Value convert(Builder &builder, tt::MakeRangeOp op) {
  return mapElements(builder, getTileType(op), {}, [&](ValueRange) {
    Value offset = position(builder, 0, builder.getI32Type());
    return builder.add(offset, builder.constant(op.getStartAttr()));
  });
}

Value convert(Builder &builder, tt::SplatOp op) {
  return fill(builder, op.getSrc(), getTileType(op));
}

Value convert(Builder &builder, tt::UnsplatOp op) {
  Values origin(getTileType(op.getSrc()).getRank(), builder.index(0));
  return tensor::ExtractOp::create(builder, op.getSrc(), origin);
}

Value convert(Builder &builder, tt::ExpandDimsOp op) {
  Subscripts subscripts = identity(builder, getTileType(op).getRank());
  subscripts.erase(subscripts.begin() + op.getAxis());
  return rearrange(builder, op.getSrc(), subscripts, op);
}

Value convert(Builder &builder, tt::BroadcastOp op) {
  ArrayRef<int64_t> shape = getTileType(op.getSrc()).getShape();
  Subscripts subscripts = identity(builder, std::ssize(shape));
  for (auto [size, subscript] : llvm::zip(shape, subscripts))
    if (size == 1)
      subscript = builder.getAffineConstantExpr(0);
  return rearrange(builder, op.getSrc(), subscripts, op);
}

Value convert(Builder &builder, tt::TransOp op) {
  Subscripts subscripts(op.getOrder().size());
  for (auto [resultDim, sourceDim] : llvm::enumerate(op.getOrder()))
    subscripts[sourceDim] = builder.getAffineDimExpr(resultDim);
  return rearrange(builder, op.getSrc(), subscripts, op);
}

Value convert(Builder &builder, tt::ReshapeOp op) {
  RankedTensorType from = getTileType(op.getSrc());
  RankedTensorType to = getTileType(op);
  auto isLong = [](int64_t size) { return size > 1; };
  if (!llvm::equal(llvm::make_filter_range(from.getShape(), isLong),
                   llvm::make_filter_range(to.getShape(), isLong))) {
    auto allDims = [](ShapedType type) {
      return SmallVector<ReassociationIndices>{
          llvm::to_vector<2>(llvm::seq(type.getRank()))};
    };
    Value tile = op.getSrc();
    if (from.getRank() > 1)
      tile = tensor::CollapseShapeOp::create(builder, tile, allDims(from));
    if (to.getRank() > 1)
      tile = tensor::ExpandShapeOp::create(builder, to, tile, allDims(to));
    return tile;
  }

  // Only dimensions of size one come and go.
  Subscripts subscripts(from.getRank(), builder.getAffineConstantExpr(0));
  int64_t resultDim = 0;
  for (auto [size, subscript] : llvm::zip(from.getShape(), subscripts)) {
    if (size == 1)
      continue;
    while (to.getDimSize(resultDim) == 1)
      ++resultDim;
    subscript = builder.getAffineDimExpr(resultDim++);
  }
  return rearrange(builder, op.getSrc(), subscripts, op);
}

Value convert(Builder &builder, tt::JoinOp op) {
  int64_t last = getTileType(op).getRank() - 1;
  auto choose = [&](ValueRange pair) {
    Value side = position(builder, last, builder.getI32Type());
    Value isFirst = builder.equal(side, builder.zero(side.getType()));
    return builder.select(isFirst, pair[0], pair[1]);
  };
  return generic(builder, getTileType(op), op->getOperands(),
                 identity(builder, last), choose);
}

void convertSplit(Builder &builder, tt::SplitOp op) {
  for (OpResult half : op->getResults()) {
    int64_t side = half.getResultNumber();
    Subscripts subscripts = identity(builder, getTileType(half).getRank());
    subscripts.push_back(builder.getAffineConstantExpr(side));
    half.replaceAllUsesWith(rearrange(builder, op.getSrc(), subscripts, half));
  }
  op.erase();
}

Value convert(Builder &builder, tt::GatherOp op) {
  int64_t rank = getTileType(op).getRank();
  int64_t size = getTileType(op.getSrc()).getDimSize(op.getAxis());
  auto pick = [&](ValueRange chosen) -> Value {
    Values indices;
    for (int64_t dim : llvm::seq(rank))
      indices.push_back(position(builder, dim, builder.getIndexType()));
    // A bad index gives any element, but must not leave the tile.
    Value &index = indices[op.getAxis()];
    index = arith::IndexCastUIOp::create(builder, index.getType(), chosen[0]);
    index = arith::AndIOp::create(builder, index, builder.index(size - 1));
    return tensor::ExtractOp::create(builder, op.getSrc(), indices);
  };
  return mapElements(builder, getTileType(op), op.getIndices(), pick);
}

Value convertFloats(Builder &builder, Value tile, Type element) {
  RankedTensorType type = getTileType(tile);
  if (type.getElementType() == element)
    return tile;
  auto convert = [&](ValueRange elements) -> Value {
    if (getElementBits(type) < getElementBits(element))
      return arith::ExtFOp::create(builder, element, elements[0]);
    return arith::TruncFOp::create(builder, element, elements[0]);
  };
  return mapElements(builder, type.clone(element), tile, convert);
}

Value convert(Builder &builder, tt::DotOp op) {
  Values factors{op.getA(), op.getB()};
  Value sum = op.getC();
  Type resultType = getElementTypeOrSelf(sum);
  if (isa<FloatType>(resultType)) {
    Type sumType = resultType.isF64() ? resultType : builder.getF32Type();
    sum = convertFloats(builder, sum, sumType);
    for (Value &factor : factors)
      if (getElementBits(factor.getType()) > getElementBits(sumType))
        factor = convertFloats(builder, factor, sumType);
  }
  return convertFloats(
      builder, buildProduct(builder, factors[0], factors[1], sum), resultType);
}

/// Gives a scalar if no dimension remains.
Value reduce(Builder &builder, arith::AtomicRMWKind kind, Value tile,
             ArrayRef<int64_t> axes, Value init = {},
             bool ignoresZeros = false) {
  RankedTensorType::Builder shape(getTileType(tile));
  for (int64_t axis : llvm::reverse(axes))
    shape.dropDim(axis);
  RankedTensorType type = shape;
  if (!init)
    init = builder.constant(getIdentity(kind, type.getElementType()));
  if (!isTileType(init.getType()))
    init = fill(builder, init, type);

  auto body = [&](OpBuilder &nested, Location loc, ValueRange pair) {
    Value combined = arith::getReductionOp(kind, nested, loc, pair[0], pair[1]);
    if (ignoresZeros)
      combined.getDefiningOp()->setAttr(kIgnoresZerosAttribute,
                                        nested.getUnitAttr());
    linalg::YieldOp::create(nested, loc, combined);
  };
  Value result =
      linalg::ReduceOp::create(builder, tile, init, axes, body).getResult(0);
  if (type.getRank() > 0)
    return result;
  return tensor::ExtractOp::create(builder, result, ValueRange());
}

Value convert(Builder &builder, tt::ReduceOp op) {
  std::optional<arith::AtomicRMWKind> kind = getStandardCombiner(op);
  if (!kind)
    return {};
  int64_t axis = op.getAxis();

  // In `total + sum(x)`, the reduction can start from `total`.
  Value result = op->getResult(0);
  if (result.hasOneUse()) {
    OpOperand &use = *result.use_begin();
    Operation *user = use.getOwner();
    if (getReductionKind(user) == kind && user->getBlock() == op->getBlock()) {
      Value total = user->getOperand(1 - use.getOperandNumber());
      Operation *producer = total.getDefiningOp();
      if (!producer || producer->getBlock() != op->getBlock() ||
          producer->isBeforeInBlock(op)) {
        Value merged = reduce(builder, *kind, op->getOperand(0), axis, total,
                              isSumFromZero(total, user));
        user->getResult(0).replaceAllUsesWith(merged);
        return merged;
      }
    }
  }
  return reduce(builder, *kind, op->getOperand(0), axis);
}

void convertAssert(Builder &builder, tt::AssertOp op) {
  RankedTensorType type = getTileType(op.getCondition());
  Type byte = builder.getI8Type();
  auto widen = [&](ValueRange holds) -> Value {
    return arith::ExtUIOp::create(builder, byte, holds[0]);
  };
  Value bytes =
      mapElements(builder, type.clone(byte), op.getCondition(), widen);
  Value least = reduce(builder, arith::AtomicRMWKind::minu, bytes,
                       llvm::to_vector(llvm::seq(type.getRank())));
  op->setOperand(0, builder.castInteger(least, builder.getI1Type()));
}

Value widenForPrint(Builder &builder, Value element, tt::PrintedAs form) {
  Type wide = builder.getI64Type();
  if (isa<tt::PointerType>(element.getType()))
    return tt::PtrToIntOp::create(builder, wide, element);
  if (form == tt::PrintedAs::Double && !element.getType().isF64())
    element = arith::ExtFOp::create(builder, builder.getF64Type(), element);
  unsigned bits = getElementBits(element.getType());
  element = builder.createOrFold<arith::BitcastOp>(builder.getIntegerType(bits),
                                                   element);
  if (bits == 64 || form == tt::PrintedAs::Signed)
    return builder.castInteger(element, wide);
  return arith::ExtUIOp::create(builder, wide, element);
}

void convertPrint(Builder &builder, tt::PrintOp op) {
  if (op.getArgs().empty())
    PrintOp::create(builder, tt::getPrintFormat(op, 0), ValueRange());
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned number = operand.getOperandNumber();
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    int64_t rank = type ? type.getRank() : 0;
    auto print = [&](ValueRange element) {
      Values values;
      for (int64_t dim : llvm::seq(rank))
        values.push_back(position(builder, dim, builder.getI64Type()));
      values.push_back(
          widenForPrint(builder, element[0], tt::getPrintedAs(op, number)));
      PrintOp::create(builder, tt::getPrintFormat(op, number), values);
      return element[0];
    };
    if (type)
      mapElements(builder, type, operand.get(), print);
    else
      print(operand.get());
  }
  op.erase();
}

void convertToLinalg(Operation *op) {
  Builder builder(op);
  if (auto print = dyn_cast<tt::PrintOp>(op))
    return convertPrint(builder, print);
  if (auto split = dyn_cast<tt::SplitOp>(op))
    return convertSplit(builder, split);
  if (auto reduction = dyn_cast<tt::ReduceOp>(op);
      reduction && isShortReduction(reduction))
    return convertShortReduction(builder, reduction);
  if (auto assertion = dyn_cast<tt::AssertOp>(op))
    return convertAssert(builder, assertion);
  // Null for an operation that stays.
  Value converted =
      TypeSwitch<Operation *, Value>(op)
          .Case<arith::ConstantOp, tt::MakeRangeOp, tt::SplatOp, tt::UnsplatOp,
                tt::ExpandDimsOp, tt::BroadcastOp, tt::TransOp, tt::ReshapeOp,
                tt::JoinOp, tt::GatherOp, tt::DotOp, tt::ReduceOp>(
              [&](auto op) { return convert(builder, op); })
          .Case<tt::ScanOp, tt::HistogramOp, tt::ElementwiseInlineAsmOp>(
              [](auto) { return Value(); })
          .Default([&](auto) { return convertElementwise(builder, op); });
  if (!converted)
    return;
  if (op->getNumResults() == 1)
    op->getResult(0).replaceAllUsesWith(converted);
  op->erase();
}

/// The operation outlives `cpu-lower-pointers`, and does not take addresses.
void passPointersAsIntegers(tt::ElementwiseInlineAsmOp op) {
  Builder builder(op);
  auto getInteger = [&](Type type) {
    return isa<tt::PointerType>(getElementTypeOrSelf(type))
               ? tt::withElementType(type, builder.getI64Type())
               : Type();
  };
  for (OpOperand &operand : op->getOpOperands())
    if (Type integer = getInteger(operand.get().getType()))
      operand.set(tt::PtrToIntOp::create(builder, integer, operand.get()));
  builder.setInsertionPointAfter(op);
  for (Value result : op.getResults()) {
    if (Type integer = getInteger(result.getType())) {
      auto pointer = tt::IntToPtrOp::create(builder, result.getType(), result);
      result.replaceAllUsesExcept(pointer, pointer);
      result.setType(integer);
    }
  }
}

struct ConvertTritonToLinalg
    : impl::ConvertTritonToLinalgBase<ConvertTritonToLinalg> {
  void runOnOperation() override {
    getOperation().walk(passPointersAsIntegers);
    getOperation().walk([&](Operation *op) {
      bool hasTiles = llvm::any_of(op->getOperandTypes(), isTileType) ||
                      llvm::any_of(op->getResultTypes(), isTileType);
      bool isControlFlow =
          isa<scf::SCFDialect>(op->getDialect()) || isa<tt::ReturnOp>(op);
      if (isa<tt::PrintOp>(op) || (hasTiles && !isControlFlow))
        convertToLinalg(op);
    });
  }
};

} // namespace
} // namespace tilewright::cpu
