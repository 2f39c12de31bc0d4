#include "dialects/tt/IR/Dialect.h"

using namespace mlir;

namespace tilewright::tt {

ParseResult
parseIndices(OpAsmParser &parser,
             SmallVectorImpl<OpAsmParser::UnresolvedOperand> &indices,
             SmallVectorImpl<Type> &types) {
  auto parseIndex = [&]() -> ParseResult {
    Type &type = types.emplace_back(parser.getBuilder().getI32Type());
    if (parser.parseOperand(indices.emplace_back()))
      return failure();
    return parser.parseOptionalColon() ? success() : parser.parseType(type);
  };
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        parseIndex);
}

void printIndices(OpAsmPrinter &printer, Operation * /*op*/,
                  OperandRange indices, TypeRange /*types*/) {
  printer << '[';
  llvm::interleaveComma(indices, printer, [&](Value index) {
    printer << index;
    if (!index.getType().isInteger(32))
      printer << " : " << index.getType();
  });
  printer << ']';
}

static LogicalResult verifyOnePerDimension(Operation *op, Type block,
                                           ValueRange values) {
  size_t rank = getShape(block).size();
  if (rank > 0 && values.size() == rank)
    return success();
  return op->emitOpError("has ")
         << values.size() << " values for a block of " << rank << " dimensions";
}

static LogicalResult verifyBlockAccess(Operation *op, TensorDescType descriptor,
                                       ValueRange indices, Type data) {
  RankedTensorType block = descriptor.getBlockType();
  if (getElementTypeOrSelf(data) != descriptor.getValueElementType() ||
      getElementCount(data) != block.getNumElements())
    return op->emitOpError("cannot access ") << block << " as " << data;
  return verifyOnePerDimension(op, block, indices);
}

static LogicalResult verifyRowAccess(Operation *op, TensorDescType descriptor,
                                     Value rows, Type data) {
  ArrayRef<int64_t> block = descriptor.getBlockType().getShape();
  if (block.size() != 2 || block.front() != 1)
    return op->emitOpError("needs a descriptor whose block is one row");
  SmallVector<int64_t> shape(getShape(rows.getType()));
  shape.push_back(block.back());
  if (shape.size() != 2 ||
      getElementTypeOrSelf(data) != descriptor.getValueElementType() ||
      getShape(data) != ArrayRef(shape))
    return op->emitOpError("needs one row of data for each index");
  return success();
}

LogicalResult MakeTensorPtrOp::verify() {
  if (getOperation()->getNumOperands() != 1 + 3 * getShape().size())
    return emitOpError("needs as many strides and offsets as sizes");
  return verifyOnePerDimension(*this, getType().getPointeeType(), getShape());
}

LogicalResult AdvanceOp::verify() {
  return verifyOnePerDimension(*this, getType().getPointeeType(), getOffsets());
}

LogicalResult MakeTensorDescOp::verify() {
  if (getOperation()->getNumOperands() != 1 + 2 * getShape().size())
    return emitOpError("needs as many strides as sizes");
  if (getBase().getType().getPointeeType() != getType().getValueElementType())
    return emitOpError("needs a base that points to the block's elements");
  return verifyOnePerDimension(*this, getType().getBlockType(), getShape());
}

LogicalResult DescriptorLoadOp::verify() {
  return verifyBlockAccess(*this, getDesc().getType(), getIndices(), getType());
}

LogicalResult DescriptorStoreOp::verify() {
  return verifyBlockAccess(*this, getDesc().getType(), getIndices(),
                           getSrc().getType());
}

LogicalResult DescriptorReduceOp::verify() {
  return verifyBlockAccess(*this, getDesc().getType(), getIndices(),
                           getSrc().getType());
}

LogicalResult DescriptorGatherOp::verify() {
  return verifyRowAccess(*this, getDesc().getType(), getXOffsets(), getType());
}

LogicalResult DescriptorScatterOp::verify() {
  return verifyRowAccess(*this, getDesc().getType(), getXOffsets(),
                         getSrc().getType());
}

} // namespace tilewright::tt
