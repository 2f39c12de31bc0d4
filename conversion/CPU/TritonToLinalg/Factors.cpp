#include "conversion/CPU/TritonToLinalg/Factors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// The operation that computes `tile` from one other, element by element. If it
/// is outside the product's loop, it had better run once, where it is.
linalg::GenericOp getProducer(Value tile, Block *block) {
  auto op = tile.getDefiningOp<linalg::GenericOp>();
  return op && op->getBlock() == block && op.getNumDpsInputs() == 1 ? op
                                                                    : nullptr;
}

bool extendsExactly(linalg::GenericOp op) {
  Block &body = *op.getBody();
  if (!llvm::hasSingleElement(body.without_terminator()) ||
      !op.getIndexingMapsArray().front().isIdentity())
    return false;
  // Every float of 16 bits or more holds every byte.
  Operation &step = body.front();
  return isa<arith::ExtFOp>(step) ||
         (isa<arith::SIToFPOp>(step) &&
          step.getOperand(0).getType().isInteger(8) &&
          getElementBits(step.getResult(0).getType()) >= 16);
}

/// Swaps the last two of `rank` dimensions.
AffineMap getTransposition(Builder &builder, int64_t rank) {
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(rank));
  std::swap(order[rank - 2], order[rank - 1]);
  return AffineMap::getPermutationMap(order, builder.getContext());
}

/// Replaces `tile` by what it was made from, and adjusts the `map` through
/// which the product reads it.
void findOriginal(Builder &builder, Value &tile, AffineMap &map,
                  bool mayTranspose) {
  AffineMap transposition = getTransposition(builder, map.getNumResults());
  while (linalg::GenericOp op = getProducer(tile, builder.getBlock())) {
    if (mayTranspose && op.getBody()->without_terminator().empty() &&
        op.getIndexingMapsArray().front() == transposition)
      map = transposition.compose(map);
    else if (!extendsExactly(op))
      return;
    tile = op.getInputs().front();
  }
}

template <typename ProductOp>
Value build(Builder &builder, Value lhs, Value rhs, Value sum) {
  SmallVector<AffineMap> maps =
      ProductOp::getDefaultIndexingMaps(builder.getContext());
  findOriginal(builder, lhs, maps[0], /*mayTranspose=*/false);
  findOriginal(builder, rhs, maps[1], /*mayTranspose=*/true);
  auto op = ProductOp::create(builder, ValueRange{lhs, rhs}, sum);
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  return op.getResult(0);
}

} // namespace

Value buildProduct(Builder &builder, Value lhs, Value rhs, Value sum) {
  if (cast<ShapedType>(sum.getType()).getRank() == 2)
    return build<linalg::MatmulOp>(builder, lhs, rhs, sum);
  return build<linalg::BatchMatmulOp>(builder, lhs, rhs, sum);
}

} // namespace tilewright::cpu
