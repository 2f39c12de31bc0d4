#include "conversion/CPU/LinalgToLoops/ShortRows.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

constexpr int64_t kWordBytes = 8;
/// The cycles of the scalar instructions around each row.
constexpr int64_t kRowOverhead = 6;
constexpr int64_t kOpsInMathFunction = 16;

/// An operand as a tile over the loops that it uses, and the last two.
struct LoopView {
  Tile tile;
  SmallVector<AffineExpr> loops;
  Values extents;
};

/// Nothing if a constant subscript has a mask.
std::optional<LoopView> getLoopView(Builder &builder,
                                    const NestOperand &operand,
                                    ArrayRef<int64_t> ranges,
                                    ValueRange extents) {
  const auto &[source, map] = operand;
  LoopView view{.tile = {.base = source.base, .other = source.other}};
  for (auto [dim, subscript] : llvm::enumerate(map.getResults())) {
    auto position = dyn_cast<AffineConstantExpr>(subscript);
    if (position && !source.isWholeAlong(dim, /*extent=*/nullptr))
      return std::nullopt;
    if (position)
      view.tile.base = builder.advance(view.tile.base, source.strides[dim],
                                       position.getValue());
  }

  SmallVector<int64_t> shape;
  for (auto [loop, range] : llvm::enumerate(ranges)) {
    AffineExpr index = builder.getAffineDimExpr(loop);
    std::optional<unsigned> dim = map.getResultPosition(index);
    if (!dim && loop + 2 < ranges.size())
      continue;
    shape.push_back(range);
    view.loops.push_back(index);
    view.extents.push_back(extents[loop]);
    view.tile.strides.push_back(dim ? source.strides[*dim] : builder.index(0));
    if (!source.sizes.empty())
      view.tile.sizes.push_back(dim ? source.sizes[*dim]
                                    : builder.index(range));
    if (!source.starts.empty())
      view.tile.starts.push_back(dim ? source.starts[*dim] : builder.index(0));
  }
  view.tile.type = source.type.clone(shape);
  return view;
}

bool hasAdjacentRows(const LoopView &view) {
  unsigned last = view.loops.size() - 1;
  std::optional<int64_t> step = getConstantIntValue(view.tile.strides[last]);
  return step && view.tile.isWholeAlong(last, view.extents[last]) &&
         view.tile.isWholeAlong(last - 1, view.extents[last - 1]) &&
         isConstantIntValue(view.tile.strides[last - 1],
                            *step * view.tile.type.getDimSize(last));
}

int64_t countRows(ShapedType type) {
  return type.getNumElements() / type.getShape().back();
}

/// How many words each row has, if the rows can be copied as a few such.
std::optional<int64_t> countWords(const LoopView &view, MachineAttr machine) {
  int64_t bytes = getElementBytes(view.tile.type);
  int64_t words = view.tile.type.getShape().back() * bytes / kWordBytes;
  for (auto [dim, extent] : llvm::enumerate(view.extents))
    if (!view.tile.isWholeAlong(dim, extent))
      return std::nullopt;
  if (!isConstantIntValue(view.tile.strides.back(), bytes) || words == 0 ||
      words > machine.getMaxFields() / 2)
    return std::nullopt;
  return words;
}

/// The lanes then run across the rows. Vector units may need aligned words.
void copyWords(Builder &builder, const LoopView &view, const Tile &packed,
               int64_t words) {
  Value bits = view.tile.base;
  for (Value stride : ArrayRef(view.tile.strides).drop_back())
    bits = builder.createOrFold<arith::OrIOp>(bits, stride);
  bits =
      builder.createOrFold<arith::AndIOp>(bits, builder.index(kWordBytes - 1));
  auto inWords = [&](Tile tile) {
    SmallVector<int64_t> shape(tile.type.getShape());
    shape.back() = words;
    tile.strides.back() = builder.index(kWordBytes);
    return Tile{tile.type.clone(shape, builder.getI64Type()), tile.base,
                tile.strides};
  };
  builder.when(
      builder.unlikely(builder.negate(builder.equal(bits, builder.index(0)))),
      [&] {
        copyTile(builder, view.tile, packed, view.extents)
            ->setAttr(kColdAttribute, builder.getUnitAttr());
      },
      [&] {
        Values extents = view.extents;
        extents.back() = builder.index(words);
        copyTile(builder, inWords(view.tile), inWords(packed), extents)
            ->setAttr(kUnrolledAttribute,
                      builder.getIndexAttr(std::ssize(extents) - 1));
      });
}

NestOperand pack(Builder &builder, const LoopView &view, unsigned loops,
                 MachineAttr machine) {
  Tile packed = Tile::allocate(builder, view.tile.type);
  if (std::optional<int64_t> words = countWords(view, machine))
    copyWords(builder, view, packed, *words);
  else
    copyTile(builder, view.tile, packed, view.extents);
  return {packed, AffineMap::get(loops, 0, view.loops, builder.getContext())};
}

/// The cycles that one long row saves, before any packing.
int64_t estimateSaving(linalg::GenericOp nest, MachineAttr machine) {
  int64_t ops = nest->getNumOperands();
  int64_t laneBits = 8;
  for (Operation &op : nest.getBody()->without_terminator()) {
    if (isa<linalg::IndexOp, tensor::ExtractOp>(op) || op.getNumResults() != 1)
      return 0;
    ops += isa<math::MathDialect>(op.getDialect()) ? kOpsInMathFunction : 1;
    laneBits =
        std::max<int64_t>(laneBits, getElementBits(op.getResultTypes()[0]));
  }
  SmallVector<int64_t> ranges = nest.getStaticLoopRanges();
  int64_t registerBits = machine.getRegisterBits();
  int64_t idleBits = registerBits - ranges.back() * laneBits;
  if (idleBits < 0)
    return 0;
  int64_t cycles = ops * machine.getCostsOrTypical().getArithmetic();
  return llvm::product_of(ArrayRef(ranges).drop_back()) *
         (kRowOverhead + cycles * idleBits / registerBits);
}

} // namespace

void packShortRows(Builder &builder, linalg::GenericOp nest, ValueRange extents,
                   MutableArrayRef<NestOperand> inputs,
                   ArrayRef<NestOperand> outputs) {
  MachineAttr machine = MachineAttr::lookupOrPlain(nest);
  SmallVector<int64_t> ranges = nest.getStaticLoopRanges();
  if (ranges.size() < 2 || nest.getNumReductionLoops() > 0 ||
      !isMemoryEffectFree(nest) || nest->hasAttr(kUnrolledAttribute) ||
      ranges.back() <= machine.getMaxFields() ||
      !isConstantIntValue(extents.back(), ranges.back()))
    return;
  int64_t saving = estimateSaving(nest, machine);
  if (saving == 0)
    return;
  for (const NestOperand &output : outputs) {
    auto view = getLoopView(builder, output, ranges, extents);
    if (!view || !hasAdjacentRows(*view))
      return;
  }

  std::vector<std::pair<NestOperand *, LoopView>> obstacles;
  int64_t cyclesForRow =
      kRowOverhead + 2 * machine.getCostsOrTypical().getContiguous();
  for (NestOperand &input : inputs) {
    if (!input.tile.base)
      continue;
    auto view = getLoopView(builder, input, ranges, extents);
    if (!view)
      return;
    if (hasAdjacentRows(*view))
      continue;
    saving -= countRows(view->tile.type) * cyclesForRow;
    obstacles.emplace_back(&input, *view);
  }
  if (saving > 0)
    for (auto &[input, view] : obstacles)
      *input = pack(builder, view, ranges.size(), machine);
}

} // namespace tilewright::cpu
