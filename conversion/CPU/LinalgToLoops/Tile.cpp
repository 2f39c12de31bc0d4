#include "conversion/CPU/LinalgToLoops/Tile.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

static SmallVector<int64_t> getRowMajorStrides(RankedTensorType type) {
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (int64_t &stride : strides)
    stride *= getElementBytes(type);
  return strides;
}

Value Tile::contains(Builder &builder, ValueRange indices) const {
  auto isBelow = [&](Value index, Value bound) -> Value {
    if (isa<BlockArgument>(index))
      return InsideOp::create(builder, index, bound);
    return builder.less(index, bound);
  };
  Value mask = builder.boolean(true);
  for (auto [index, size, extent] : llvm::zip(indices, sizes, type.getShape()))
    if (getConstantIntValue(size) != extent)
      mask = builder.both(mask, isBelow(index, size));
  for (auto [index, start] : llvm::zip(indices, starts))
    if (!isZeroInteger(start))
      mask = builder.both(mask, builder.negate(isBelow(index, start)));
  return mask;
}

Tile Tile::uniform(Type type, Value element) {
  return {.type = cast<RankedTensorType>(type), .other = element};
}

Tile Tile::rowMajor(Builder &builder, Type type, Value base) {
  auto tensor = cast<RankedTensorType>(type);
  return {tensor, base, builder.indices(getRowMajorStrides(tensor))};
}

Tile Tile::allocate(Builder &builder, Type type) {
  int64_t bytes =
      cast<ShapedType>(type).getNumElements() * getElementBytes(type);
  return rowMajor(builder, type, builder.scratch(bytes));
}

bool Tile::isDense() const {
  return base && sizes.empty() &&
         llvm::equal(strides, getRowMajorStrides(type), isConstantIntValue);
}

bool Tile::isWholeAlong(unsigned dim, Value extent) const {
  if (!starts.empty() && !isZeroInteger(starts[dim]))
    return false;
  return sizes.empty() || sizes[dim] == extent ||
         isConstantIntValue(sizes[dim], type.getDimSize(dim));
}

Value Tile::getAddress(Builder &builder, ValueRange indices) const {
  Value address = base;
  for (auto [index, stride] : llvm::zip(indices, strides))
    address = builder.add(address, builder.mul(index, stride));
  return address;
}

Value Tile::read(Builder &builder, ValueRange indices) const {
  if (!base)
    return other;
  Value address = getAddress(builder, indices);
  if (sizes.empty())
    return builder.load(type.getElementType(), address);
  return LoadOp::create(builder, type.getElementType(), address,
                        contains(builder, indices), other);
}

void Tile::write(Builder &builder, ValueRange indices, Value element) const {
  Value address = getAddress(builder, indices);
  StoreOp::create(builder, element, address, contains(builder, indices));
}

Tile Tile::shifted(Builder &builder, unsigned dim, Value count) const {
  assert(base && sizes.empty() && "a valid size would have to move too");
  Tile result = *this;
  result.base = builder.add(base, builder.mul(count, strides[dim]));
  return result;
}

Values getExtents(Builder &builder, ArrayRef<Value> demand,
                  ArrayRef<int64_t> shape) {
  Values extents;
  for (auto [size, extent] : llvm::zip_equal(demand, shape))
    extents.push_back(size ? size : builder.index(extent));
  return extents;
}

Values applyMap(Builder &builder, AffineMap map, ValueRange indices) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      return indices[loop.getPosition()];
    return builder.index(cast<AffineConstantExpr>(subscript).getValue());
  });
}

Operation *buildNest(Builder &builder, ValueRange extents,
                     function_ref<void(ValueRange)> body) {
  if (extents.empty()) {
    body({});
    return nullptr;
  }
  Values zeros(extents.size(), builder.index(0));
  Values ones(extents.size(), builder.index(1));
  return scf::ParallelOp::create(
      builder, zeros, extents, ones,
      [&](OpBuilder &, Location, ValueRange indices) { body(indices); });
}

Operation *copyTile(Builder &builder, const Tile &from, const Tile &to,
                    ValueRange extents) {
  return buildNest(builder, extents, [&](ValueRange indices) {
    to.write(builder, indices, from.read(builder, indices));
  });
}

Tile copyToScratch(Builder &builder, const Tile &tile) {
  Tile copy = Tile::allocate(builder, tile.type);
  copyTile(builder, tile, copy, tile.getExtents(builder));
  return copy;
}

/// The contiguous dimension, then the others from last to first.
static SmallVector<int64_t> orderInnermostFirst(const Tile &view) {
  SmallVector<int64_t> dims =
      llvm::to_vector(llvm::reverse(llvm::seq(view.type.getRank())));
  auto *contiguous = llvm::find_if(dims, [&](int64_t dim) {
    return isConstantIntValue(view.strides[dim], getElementBytes(view.type));
  });
  if (contiguous != dims.end())
    std::rotate(dims.begin(), contiguous, contiguous + 1);
  return dims;
}

Tile allocateLike(Builder &builder, const Tile &view,
                  function_ref<bool(unsigned)> isBroadcast) {
  Tile copy = view;
  int64_t bytes = getElementBytes(view.type);
  SmallVector<int64_t> dims = orderInnermostFirst(view);
  // Every other element is a cheap access only while that stride is a constant.
  if (!dims.empty() && isConstantIntValue(view.strides[dims[0]], 2 * bytes))
    bytes *= 2;
  for (int64_t dim : dims) {
    copy.strides[dim] = builder.index(isBroadcast(dim) ? 0 : bytes);
    if (!isBroadcast(dim))
      bytes *= std::max<int64_t>(1, getConstantIntValue(view.sizes[dim])
                                        .value_or(view.type.getDimSize(dim)));
  }
  copy.base = builder.scratch(bytes);
  return copy;
}

Tile selectTile(Builder &builder, Value condition, const Tile &ifTrue,
                const Tile &ifFalse) {
  Tile tile = ifFalse;
  tile.base = builder.select(condition, ifTrue.base, ifFalse.base);
  for (auto [stride, other] : llvm::zip_equal(tile.strides, ifTrue.strides))
    if (!isEqualConstantIntOrValue(stride, other))
      stride = builder.select(condition, other, stride);
  return tile;
}

Tile snapshotIf(Builder &builder, const Tile &view, Value condition) {
  Tile copy = allocateLike(builder, view, [&](unsigned dim) {
    return isZeroInteger(view.strides[dim]);
  });
  builder.when(builder.unlikely(condition), [&] {
    Operation *nest = copyTile(builder, view, copy, view.sizes);
    if (nest && !isTrue(condition))
      nest->setAttr(kColdAttribute, builder.getUnitAttr());
  });
  return selectTile(builder, condition, copy, view);
}

/// The index of the first element along `dim` that may be accessed, and how
/// many follow it. A stride may be so large that elements which are masked off
/// lie beyond 64 bits.
static std::pair<Value, Value>
getAccessedRange(Builder &builder, const Tile &view, unsigned dim) {
  std::optional<int64_t> stride = getConstantIntValue(view.strides[dim]);
  Value start = builder.index(0);
  if (stride && llvm::isInt<32>(*stride))
    return {start, builder.index(view.type.getDimSize(dim) - 1)};
  if (!view.starts.empty())
    start = view.starts[dim];
  return {start,
          builder.sub(builder.sub(view.sizes[dim], start), builder.index(1))};
}

Value mayRepeatAddresses(Builder &builder, const Tile &view) {
  Value repeats = builder.boolean(false);
  Value reach = builder.index(getElementBytes(view.type));
  for (int64_t dim : orderInnermostFirst(view)) {
    if (view.type.getDimSize(dim) == 1)
      continue;
    repeats = builder.either(repeats, builder.less(view.strides[dim], reach));
    Value count = view.sizes[dim];
    if (!view.starts.empty())
      count = builder.sub(count, view.starts[dim]);
    reach = builder.mul(count, view.strides[dim]);
  }
  return repeats;
}

std::pair<Value, Value> buildFootprint(Builder &builder, const Tile &view) {
  Value low = view.base;
  Value span = builder.index(getElementBytes(view.type) - 1);
  for (auto [dim, stride] : llvm::enumerate(view.strides)) {
    auto [first, following] = getAccessedRange(builder, view, dim);
    Value reach = builder.mul(stride, following);
    Value backwards = builder.min(reach, builder.index(0));
    low = builder.add(builder.add(low, builder.mul(stride, first)), backwards);
    span = builder.add(span, builder.sub(reach, builder.mul(backwards, 2)));
  }
  return {low, span};
}

Value mayOverlap(Builder &builder, const Tile &first, const Tile &second) {
  auto [firstLow, firstSpan] = buildFootprint(builder, first);
  auto [secondLow, secondSpan] = buildFootprint(builder, second);
  // -firstSpan <= firstLow - secondLow <= secondSpan, in one comparison.
  Value distance = builder.add(builder.sub(firstLow, secondLow), firstSpan);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, distance,
                               builder.add(firstSpan, secondSpan));
}

} // namespace tilewright::cpu
