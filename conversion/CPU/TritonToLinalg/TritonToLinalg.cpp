#include "conversion/CPU/Passes.h"

#include "conversion/CPU/TritonToLinalg/Reductions.h"
#include "dialects/cpu/IR/Microkernel.h"
#include "dialects/tt/IR/PrintFormat.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_CONVERTTRITONTOLINALG
#include "conversion/CPU/Passes.h.inc"

namespace {

using Subscripts = SmallVector<AffineExpr>;

RankedTensorType getTileType(Value tile) {
  return cast<RankedTensorType>(tile.getType());
}

bool isTileType(Type type) { return isa<RankedTensorType>(type); }

/// Converts one operation, and inserts the result before it.
class TileConverter {
public:
  TileConverter(Operation *op, MachineAttr machine)
      : builder(op), machine(machine) {}

  void convert(Operation *op);

private:
  using BodyBuilder = function_ref<Value(ValueRange elements)>;

  Subscripts identity(int64_t rank) {
    return Subscripts(builder.getMultiDimIdentityMap(rank).getResults());
  }
  Value empty(RankedTensorType type) {
    return tensor::EmptyOp::create(builder, type.getShape(),
                                   type.getElementType());
  }
  Value fill(Value scalar, RankedTensorType type) {
    return linalg::FillOp::create(builder, scalar, empty(type)).getResult(0);
  }
  Value position(int64_t dim, Type type) {
    return builder.castInteger(linalg::IndexOp::create(builder, dim), type);
  }

  Value generic(RankedTensorType type, ValueRange inputs,
                const Subscripts &subscripts, BodyBuilder body);
  Value rearrange(Value source, const Subscripts &subscripts, Value result);
  Value convertFloats(Value tile, Type element);
  Value reduce(arith::AtomicRMWKind kind, Value tile, ArrayRef<int64_t> axes,
               Value init = {}, bool ignoresZeros = false);

  Value convertElementwise(Operation *op);
  Value convertConstant(arith::ConstantOp op);
  Value convertRange(tt::MakeRangeOp op);
  Value convertExpandDims(tt::ExpandDimsOp op);
  Value convertBroadcast(tt::BroadcastOp op);
  Value convertTranspose(tt::TransOp op);
  Value convertReshape(tt::ReshapeOp op);
  Value convertJoin(tt::JoinOp op);
  Value convertGather(tt::GatherOp op);
  Value convertDot(tt::DotOp op);
  Value convertReduce(tt::ReduceOp op);
  void convertSplit(tt::SplitOp op);
  void convertAssert(tt::AssertOp op);
  Value widenForPrint(Value element, tt::PrintedAs form);
  void convertPrint(tt::PrintOp op);

  Builder builder;
  /// May be null.
  MachineAttr machine;
};

/// A tile of `type`, each element of which `body` computes from the element
/// at `subscripts` of each input.
Value TileConverter::generic(RankedTensorType type, ValueRange inputs,
                             const Subscripts &subscripts, BodyBuilder body) {
  int64_t rank = type.getRank();
  SmallVector<AffineMap> maps(
      inputs.size(), AffineMap::get(rank, 0, subscripts, type.getContext()));
  maps.push_back(builder.getMultiDimIdentityMap(rank));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  auto op = linalg::GenericOp::create(builder, TypeRange{type}, inputs,
                                      empty(type), maps, iterators,
                                      [](OpBuilder &, Location, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(op.getBody());
  linalg::YieldOp::create(builder,
                          body(op.getBody()->getArguments().drop_back()));
  return op.getResult(0);
}

Value TileConverter::rearrange(Value source, const Subscripts &subscripts,
                               Value result) {
  return generic(getTileType(result), source, subscripts,
                 [](ValueRange elements) { return elements[0]; });
}

Value TileConverter::convertElementwise(Operation *op) {
  SmallVector<Value> tiles = llvm::filter_to_vector(
      op->getOperands(), [](Value v) { return isTileType(v.getType()); });
  // A store gives its value, because a linalg.generic needs a result.
  auto store = dyn_cast<tt::StoreOp>(op);
  Value result = store ? store.getValue() : op->getResult(0);
  RankedTensorType type = getTileType(result);
  return generic(type, tiles, identity(type.getRank()), [&](ValueRange args) {
    IRMapping elements;
    elements.map(tiles, args);
    Operation *scalar = builder.clone(*op, elements);
    for (Value element : scalar->getResults())
      element.setType(type.getElementType());
    return elements.lookup(result);
  });
}

Value TileConverter::convertConstant(arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat)
    return {};
  return fill(builder.constant(splat.getSplatValue<TypedAttr>()),
              getTileType(op));
}

Value TileConverter::convertRange(tt::MakeRangeOp op) {
  return generic(getTileType(op), {}, {}, [&](ValueRange) {
    Value offset = position(0, builder.getI32Type());
    return builder.add(offset, builder.constant(op.getStartAttr()));
  });
}

Value TileConverter::convertExpandDims(tt::ExpandDimsOp op) {
  Subscripts subscripts = identity(getTileType(op).getRank());
  subscripts.erase(subscripts.begin() + op.getAxis());
  return rearrange(op.getSrc(), subscripts, op);
}

Value TileConverter::convertBroadcast(tt::BroadcastOp op) {
  ArrayRef<int64_t> shape = getTileType(op.getSrc()).getShape();
  Subscripts subscripts = identity(std::ssize(shape));
  for (auto [size, subscript] : llvm::zip(shape, subscripts))
    if (size == 1)
      subscript = builder.getAffineConstantExpr(0);
  return rearrange(op.getSrc(), subscripts, op);
}

Value TileConverter::convertTranspose(tt::TransOp op) {
  Subscripts subscripts(op.getOrder().size());
  for (auto [resultDim, sourceDim] : llvm::enumerate(op.getOrder()))
    subscripts[sourceDim] = builder.getAffineDimExpr(resultDim);
  return rearrange(op.getSrc(), subscripts, op);
}

Value TileConverter::convertReshape(tt::ReshapeOp op) {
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
  return rearrange(op.getSrc(), subscripts, op);
}

Value TileConverter::convertJoin(tt::JoinOp op) {
  int64_t last = getTileType(op).getRank() - 1;
  auto choose = [&](ValueRange elements) {
    ValueRange pair = elements.empty() ? op->getOperands() : elements;
    Value side = position(last, builder.getI32Type());
    Value isFirst = builder.equal(side, builder.zero(side.getType()));
    return builder.select(isFirst, pair[0], pair[1]);
  };
  ValueRange tiles = last == 0 ? ValueRange() : op->getOperands();
  return generic(getTileType(op), tiles, identity(last), choose);
}

void TileConverter::convertSplit(tt::SplitOp op) {
  for (OpResult half : op->getResults()) {
    int64_t side = half.getResultNumber();
    if (!isTileType(half.getType())) {
      half.replaceAllUsesWith(
          tensor::ExtractOp::create(builder, op.getSrc(), builder.index(side)));
      continue;
    }
    Subscripts subscripts = identity(getTileType(half).getRank());
    subscripts.push_back(builder.getAffineConstantExpr(side));
    half.replaceAllUsesWith(rearrange(op.getSrc(), subscripts, half));
  }
  op.erase();
}

Value TileConverter::convertGather(tt::GatherOp op) {
  int64_t rank = getTileType(op).getRank();
  int64_t size = getTileType(op.getSrc()).getDimSize(op.getAxis());
  auto pick = [&](ValueRange chosen) -> Value {
    SmallVector<Value> indices;
    for (int64_t dim : llvm::seq(rank))
      indices.push_back(position(dim, builder.getIndexType()));
    // A bad index gives any element, but must not leave the tile.
    Value &index = indices[op.getAxis()];
    index = arith::IndexCastUIOp::create(builder, index.getType(), chosen[0]);
    index = arith::AndIOp::create(builder, index, builder.index(size - 1));
    return tensor::ExtractOp::create(builder, op.getSrc(), indices);
  };
  return generic(getTileType(op), op.getIndices(), identity(rank), pick);
}

Value TileConverter::convertFloats(Value tile, Type element) {
  RankedTensorType type = getTileType(tile);
  if (type.getElementType() == element)
    return tile;
  auto convert = [&](ValueRange elements) -> Value {
    if (getElementBits(type) < getElementBits(element))
      return arith::ExtFOp::create(builder, element, elements[0]);
    return arith::TruncFOp::create(builder, element, elements[0]);
  };
  return generic(type.clone(element), tile, identity(type.getRank()), convert);
}

/// Whether the machine multiplies the operands of `op` as they are.
bool hasMicrokernel(MachineAttr machine, tt::DotOp op, Type sumType) {
  ArrayRef<int64_t> lhs = getTileType(op.getA()).getShape().take_back(2);
  int64_t columns = getTileType(op.getB()).getShape().back();
  Type element = getElementTypeOrSelf(op.getA());
  return machine && element == getElementTypeOrSelf(op.getB()) &&
         selectMicrokernel(machine,
                           {lhs[0], columns, lhs[1], element, sumType});
}

Value TileConverter::convertDot(tt::DotOp op) {
  SmallVector<Value> factors{op.getA(), op.getB()};
  Value sum = op.getC();
  Type resultType = getElementTypeOrSelf(sum);
  if (isa<FloatType>(resultType)) {
    Type sumType = resultType.isF64() ? resultType : builder.getF32Type();
    sum = convertFloats(sum, sumType);
    if (!hasMicrokernel(machine, op, sumType))
      for (Value &factor : factors)
        factor = convertFloats(factor, sumType);
  }
  Operation *product =
      getTileType(sum).getRank() == 2
          ? linalg::MatmulOp::create(builder, factors, sum).getOperation()
          : linalg::BatchMatmulOp::create(builder, factors, sum);
  return convertFloats(product->getResult(0), resultType);
}

/// Gives a scalar if no dimension remains.
Value TileConverter::reduce(arith::AtomicRMWKind kind, Value tile,
                            ArrayRef<int64_t> axes, Value init,
                            bool ignoresZeros) {
  RankedTensorType::Builder shape(getTileType(tile));
  for (int64_t axis : llvm::reverse(axes))
    shape.dropDim(axis);
  RankedTensorType type = shape;
  if (!init)
    init = builder.constant(getIdentity(kind, type.getElementType()));
  if (!isTileType(init.getType()))
    init = fill(init, type);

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

Value TileConverter::convertReduce(tt::ReduceOp op) {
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
        Value merged = reduce(*kind, op->getOperand(0), axis, total,
                              isSumFromZero(total, user));
        user->getResult(0).replaceAllUsesWith(merged);
        return merged;
      }
    }
  }
  return reduce(*kind, op->getOperand(0), axis);
}

void TileConverter::convertAssert(tt::AssertOp op) {
  RankedTensorType type = getTileType(op.getCondition());
  Type byte = builder.getI8Type();
  Value bytes = generic(
      type.clone(byte), op.getCondition(), identity(type.getRank()),
      [&](ValueRange holds) {
        return arith::ExtUIOp::create(builder, byte, holds[0]).getResult();
      });
  Value least = reduce(arith::AtomicRMWKind::minu, bytes,
                       llvm::to_vector(llvm::seq(type.getRank())));
  op->setOperand(0, builder.castInteger(least, builder.getI1Type()));
}

Value TileConverter::widenForPrint(Value element, tt::PrintedAs form) {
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

void TileConverter::convertPrint(tt::PrintOp op) {
  if (op.getArgs().empty())
    PrintOp::create(builder, tt::getPrintFormat(op, 0), ValueRange());
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned number = operand.getOperandNumber();
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    int64_t rank = type ? type.getRank() : 0;
    auto print = [&](ValueRange element) {
      SmallVector<Value> values;
      for (int64_t dim : llvm::seq(rank))
        values.push_back(position(dim, builder.getI64Type()));
      values.push_back(widenForPrint(element[0], tt::getPrintedAs(op, number)));
      PrintOp::create(builder, tt::getPrintFormat(op, number), values);
      return element[0];
    };
    if (type)
      generic(type, operand.get(), identity(rank), print);
    else
      print(operand.get());
  }
  op.erase();
}

void TileConverter::convert(Operation *op) {
  if (auto print = dyn_cast<tt::PrintOp>(op))
    return convertPrint(print);
  if (auto split = dyn_cast<tt::SplitOp>(op))
    return convertSplit(split);
  if (auto assertion = dyn_cast<tt::AssertOp>(op))
    return convertAssert(assertion);
  Value converted =
      TypeSwitch<Operation *, Value>(op)
          .Case([&](arith::ConstantOp op) { return convertConstant(op); })
          .Case([&](tt::MakeRangeOp op) { return convertRange(op); })
          .Case([&](tt::SplatOp op) {
            return fill(op.getSrc(), getTileType(op));
          })
          .Case([&](tt::UnsplatOp op) {
            SmallVector<Value> origin(getTileType(op.getSrc()).getRank(),
                                      builder.index(0));
            return tensor::ExtractOp::create(builder, op.getSrc(), origin);
          })
          .Case([&](tt::ExpandDimsOp op) { return convertExpandDims(op); })
          .Case([&](tt::BroadcastOp op) { return convertBroadcast(op); })
          .Case([&](tt::TransOp op) { return convertTranspose(op); })
          .Case([&](tt::ReshapeOp op) { return convertReshape(op); })
          .Case([&](tt::JoinOp op) { return convertJoin(op); })
          .Case([&](tt::GatherOp op) { return convertGather(op); })
          .Case([&](tt::DotOp op) { return convertDot(op); })
          .Case([&](tt::ReduceOp op) { return convertReduce(op); })
          .Case<tt::ScanOp, tt::HistogramOp>(
              [](Operation *) { return Value(); })
          .Default([&](Operation *op) { return convertElementwise(op); });
  if (!converted)
    return;
  if (op->getNumResults() == 1)
    op->getResult(0).replaceAllUsesWith(converted);
  op->erase();
}

struct ConvertTritonToLinalg
    : impl::ConvertTritonToLinalgBase<ConvertTritonToLinalg> {
  void runOnOperation() override {
    auto refuse = [](tt::ElementwiseInlineAsmOp op) -> WalkResult {
      return op.emitError(
          "inline assembly runs only on the GPU it is written for");
    };
    if (getOperation().walk(refuse).wasInterrupted())
      return signalPassFailure();

    SmallVector<Operation *> tileOps;
    getOperation().walk([&](Operation *op) {
      bool hasTiles = llvm::any_of(op->getOperandTypes(), isTileType) ||
                      llvm::any_of(op->getResultTypes(), isTileType);
      bool isControlFlow =
          isa<scf::SCFDialect>(op->getDialect()) || isa<tt::ReturnOp>(op);
      if (isa<tt::PrintOp>(op) || (hasTiles && !isControlFlow))
        tileOps.push_back(op);
    });
    auto machine =
        getOperation()->getAttrOfType<MachineAttr>(MachineAttr::kAttributeName);
    for (Operation *op : tileOps)
      TileConverter(op, machine).convert(op);
  }
};

} // namespace
} // namespace tilewright::cpu
