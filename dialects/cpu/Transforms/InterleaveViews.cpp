#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Distance.h"
#include "dialects/cpu/Transforms/Views.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_INTERLEAVEVIEWS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// How views of one type and stride could make up records. Either their
/// elements take turns, or each is one half of a row.
struct Record {
  int64_t fields;
  /// The bytes from one field to the next.
  int64_t distance;
};

template <typename ViewOp>
std::optional<Record> getRecord(ViewOp op, unsigned maxFields) {
  RankedTensorType type = ViewLayout::of(op).type;
  if (type.getRank() == 0 || type.getShape().back() < kEnoughLanes)
    return std::nullopt;
  int64_t bytes = getElementBytes(type);
  int64_t stride = getConstantIntValue(op.getStrides().back()).value_or(0);
  Record record{.fields = stride / bytes, .distance = bytes};
  if (stride == bytes)
    record = {.fields = 2, .distance = type.getShape().back() * bytes};
  if (stride <= 0 || stride % bytes != 0 || record.fields > maxFields)
    return std::nullopt;
  return record;
}

template <typename ViewOp>
bool haveSameLayout(ViewOp first, ViewOp second) {
  auto areEqual = [](ValueRange a, ValueRange b) {
    return llvm::equal(a, b, isEqualConstantIntOrValue);
  };
  if constexpr (std::is_same_v<ViewOp, LoadViewOp>)
    if (first.getOther() != second.getOther())
      return false;
  return ViewLayout::of(first).type == ViewLayout::of(second).type &&
         areEqual(first.getStrides(), second.getStrides()) &&
         areEqual(first.getSizes(), second.getSizes()) &&
         areEqual(first.getStarts(), second.getStarts());
}

/// The view of each field of a record that has `first` among them, from
/// `candidates`. Empty if one is missing.
template <typename ViewOp>
SmallVector<ViewOp> findFields(ViewOp first, ArrayRef<ViewOp> candidates,
                               Record record) {
  std::map<int64_t, ViewOp> byOffset;
  for (ViewOp op : candidates)
    if (op && haveSameLayout(first, op))
      if (std::optional<int64_t> offset = getConstantDistance(
              first.getBase(), op.getBase(), Extensions::Linear))
        byOffset.try_emplace(*offset, op);

  for (int64_t position : llvm::seq(record.fields)) {
    SmallVector<ViewOp> fields;
    for (int64_t field : llvm::seq(record.fields))
      if (auto found = byOffset.find((field - position) * record.distance);
          found != byOffset.end())
        fields.push_back(found->second);
    if (std::ssize(fields) == record.fields)
      return fields;
  }
  return {};
}

/// `values[field]`.
Value selectField(Builder &builder, Value field, ValueRange values) {
  Value chosen = values.front();
  for (auto [number, value] : llvm::drop_begin(llvm::enumerate(values)))
    chosen = builder.select(
        builder.equal(field, builder.index(static_cast<int64_t>(number))),
        value, chosen);
  return chosen;
}

Value buildGeneric(Builder &builder, RankedTensorType type, ValueRange inputs,
                   AffineMap inputMap, function_ref<Value(ValueRange)> body) {
  SmallVector<AffineMap> maps(inputs.size(), inputMap);
  maps.push_back(builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> iterators(type.getRank(),
                                             utils::IteratorType::parallel);
  auto yield = [&](OpBuilder &, Location, ValueRange elements) {
    linalg::YieldOp::create(builder, body(elements.drop_back()));
  };
  Value empty = tensor::EmptyOp::create(builder, type, ValueRange());
  return linalg::GenericOp::create(builder, TypeRange{type}, inputs, empty,
                                   maps, iterators, yield)
      .getResult(0);
}

/// The one view that covers all the `fields`. The field is its first dimension,
/// so that the slow path keeps the order of the accesses.
template <typename ViewOp>
ViewLayout joinLayouts(Builder &builder, ArrayRef<ViewOp> fields,
                       Record record) {
  ViewLayout layout = ViewLayout::of(fields.front());
  layout.type =
      RankedTensorType::Builder(layout.type).insertDim(record.fields, 0);
  layout.strides.insert(layout.strides.begin(), builder.index(record.distance));
  layout.sizes.insert(layout.sizes.begin(), builder.index(record.fields));
  if (!layout.starts.empty())
    layout.starts.insert(layout.starts.begin(), builder.index(0));

  int64_t offset = 0;
  for (ViewOp op : fields.drop_front()) {
    offset += record.distance;
    layout.wrapIf(builder, op.getWraps());
    if (getConstantDistance(layout.base, op.getBase()) != offset) {
      Value expected = builder.add(layout.base, builder.index(offset));
      layout.wrapIf(builder,
                    builder.negate(builder.equal(op.getBase(), expected)));
    }
  }
  return layout;
}

template <typename ViewOp>
ViewElement joinElements(Builder &builder, ArrayRef<ViewOp> fields,
                         ValueRange indices) {
  Values addresses;
  Values masks;
  for (ViewOp op : fields) {
    auto [address, mask] = buildElement(builder, ViewLayout::of(op),
                                        op.getExact(), indices.drop_front());
    addresses.push_back(address);
    masks.push_back(mask);
  }
  return {selectField(builder, indices.front(), addresses),
          selectField(builder, indices.front(), masks)};
}

template <typename ViewOp>
ViewOp findEarliest(ArrayRef<ViewOp> ops) {
  return *llvm::min_element(
      ops, [](ViewOp a, ViewOp b) { return a->isBeforeInBlock(b); });
}

/// Moves the scalar arithmetic that `op` needs ahead of `point`, if it is that.
bool hoistOperands(Operation *op, Operation *point) {
  auto hoist = [&](Value value) {
    Operation *definition = value.getDefiningOp();
    if (!definition || definition->getBlock() != point->getBlock() ||
        definition->isBeforeInBlock(point))
      return true;
    if (!isa<arith::ArithDialect>(definition->getDialect()) ||
        !hoistOperands(definition, point))
      return false;
    definition->moveBefore(point);
    return true;
  };
  return !op->walk([&](Operation *part) {
              return WalkResult(
                  success(llvm::all_of(part->getOperands(), hoist)));
            }).wasInterrupted();
}

bool join(ArrayRef<LoadViewOp> fields, Record record) {
  LoadViewOp earliest = findEarliest(fields);
  for (LoadViewOp op : fields)
    if (!llvm::all_of(op->getUsers(), llvm::IsaPred<linalg::GenericOp>) ||
        !hoistOperands(op, earliest))
      return false;

  Builder builder(earliest);
  ViewLayout view = joinLayouts(builder, fields, record);
  Value joined =
      createLoadView(builder, view, earliest.getOther(), [&](ValueRange at) {
        return joinElements(builder, fields, at);
      });
  AffineMap identity = builder.getMultiDimIdentityMap(view.type.getRank() - 1);
  for (int64_t field : llvm::seq(record.fields)) {
    LoadViewOp op = fields[field];
    op.replaceAllUsesWith(buildGeneric(
        builder, op.getType(), joined,
        identity.insertResult(builder.getAffineConstantExpr(field), 0),
        [](ValueRange elements) { return elements[0]; }));
  }
  return true;
}

/// No other access may come between the stores, which all move to the last.
bool join(ArrayRef<StoreViewOp> fields, Record record) {
  if (!llvm::is_sorted(fields, [](StoreViewOp a, StoreViewOp b) {
        return a->isBeforeInBlock(b);
      }))
    return false;
  for (Operation *op = fields.front(); op != fields.back();
       op = op->getNextNode())
    if (!isMemoryEffectFree(op) && !llvm::is_contained(fields, op))
      return false;

  Builder builder(fields.back());
  ViewLayout view = joinLayouts(builder, fields, record);
  Values tiles = llvm::map_to_vector(
      fields, [](StoreViewOp op) -> Value { return op.getValue(); });
  Value tile = buildGeneric(
      builder, view.type, tiles,
      builder.getMultiDimIdentityMap(view.type.getRank()).dropResult(0),
      [&](ValueRange elements) {
        return selectField(builder, linalg::IndexOp::create(builder, 0),
                           elements);
      });
  tile.getDefiningOp()->setAttr(kUnrolledAttribute, builder.getIndexAttr(0));
  createStoreView(builder, view, tile, [&](ValueRange at) {
    return joinElements(builder, fields, at);
  })->setAttr(kFieldsAttribute, builder.getUnitAttr());
  return true;
}

/// Joins what it can of `views`, which may all trade places.
template <typename ViewOp>
void joinRecords(SmallVector<ViewOp> views, unsigned maxFields) {
  // The fields of a record come close together.
  const size_t window = 4 * maxFields;
  for (size_t next = 0; next < views.size(); ++next) {
    std::optional<Record> record =
        views[next] ? getRecord(views[next], maxFields) : std::nullopt;
    if (!record)
      continue;
    SmallVector<ViewOp> fields = findFields<ViewOp>(
        views[next], ArrayRef(views).drop_front(next).take_front(window),
        *record);
    if (fields.empty() || !join(fields, *record))
      continue;
    for (ViewOp op : fields) {
      llvm::replace(views, op, ViewOp());
      op.erase();
    }
  }
}

void interleave(Block *block, unsigned maxFields) {
  SmallVector<SmallVector<LoadViewOp>> runs(1);
  for (Operation &op : *block) {
    if (auto load = dyn_cast<LoadViewOp>(op))
      runs.back().push_back(load);
    else if (!runs.back().empty() && !isReadOnly(&op))
      runs.emplace_back();
  }
  for (SmallVector<LoadViewOp> &loads : runs)
    joinRecords(std::move(loads), maxFields);
  joinRecords(llvm::to_vector(block->getOps<StoreViewOp>()), maxFields);
}

struct InterleaveViews : impl::InterleaveViewsBase<InterleaveViews> {
  void runOnOperation() override {
    unsigned maxFields =
        MachineAttr::lookupOrPlain(getOperation()).getMaxFields();
    getOperation().walk([&](Block *block) { interleave(block, maxFields); });
  }
};

} // namespace
} // namespace tilewright::cpu
