// The type of a buffer in shared memory, and the views of one.

#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::ttg {

//===--- The type ---------------------------------------------------------===//

static bool hasRingDimension(ArrayRef<int64_t> shape, LayoutAttr layout) {
  // The bases of a single element are an empty list, which tells no rank.
  return layout.getRank() > 0 && shape.size() == layout.getRank() + 1;
}

bool MemDescType::isRing() const {
  return hasRingDimension(getAllocShape(), cast<LayoutAttr>(getEncoding()));
}

bool MemDescType::isSlice() const {
  return getShape().take_back(getTileShape().size()) != getTileShape();
}

ArrayRef<int64_t> MemDescType::getTileShape() const {
  return getAllocShape().drop_front(isRing() ? 1 : 0);
}

ArrayRef<Padding> MemDescType::getPaddings() const {
  return cast<SharedLayoutAttr>(getEncoding()).getPaddings();
}

MemDescType MemDescType::getRingType(int64_t slots) const {
  SmallVector<int64_t> shape = {slots};
  llvm::append_range(shape, getShape());
  Attribute encoding = getEncoding();
  if (cast<LayoutAttr>(encoding).getRank() == 0)
    encoding = getRowMajorLayout(getContext(), getShape().size());
  return get(getContext(), shape, getElementType(), encoding);
}

MemDescType MemDescType::getSlotType() const {
  return get(getContext(), getShape().drop_front(), getElementType(),
             getEncoding(), getAllocShape().drop_front());
}

SmallVector<Bases> getSliceOrigins(MemDescType slice) {
  LinearLayout tile = getLinearLayout(slice);
  SmallVector<Bases> origins;
  for (auto [dim, extent] :
       llvm::enumerate(slice.getShape().take_back(tile.getRank()))) {
    Bases &bases = origins.emplace_back(llvm::Log2_64(extent), 0);
    for (int64_t step = extent; step < tile.getShape()[dim]; step *= 2)
      bases.push_back(*solveBases(tile.getBases(Input::Offset),
                                  step << tile.getDimShift(dim)));
  }
  return origins;
}

int64_t getTileBytes(MemDescType type) {
  int64_t elements = llvm::product_of(type.getTileShape());
  int64_t padded = elements;
  for (auto [interval, size] : type.getPaddings())
    padded += elements / interval * size;
  return padded * (getStorageBitWidth(type.getElementType()) / 8);
}

int64_t getBufferBytes(MemDescType type) {
  return getTileBytes(type) * (type.isRing() ? type.getShape().front() : 1);
}

Type MemDescType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type elementType;
  Attribute encoding;
  SharedMemorySpaceAttr space;
  if (parser.parseLess() ||
      parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
      parser.parseType(elementType) || parser.parseComma() ||
      parser.parseAttribute(encoding) || parser.parseComma() ||
      parser.parseAttribute(space))
    return {};
  // Every buffer can be written, whether or not its text says so.
  SmallVector<int64_t> allocShape;
  while (succeeded(parser.parseOptionalComma()))
    if (failed(parser.parseOptionalKeyword("mutable")) &&
        parser.parseDimensionList(allocShape, /*allowDynamic=*/false,
                                  /*withTrailingX=*/false))
      return {};
  if (parser.parseGreater())
    return {};
  return parser.getChecked<MemDescType>(
      loc, parser.getContext(), ArrayRef(shape), elementType, encoding,
      ArrayRef(allocShape.empty() ? shape : allocShape));
}

void MemDescType::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printDimensionList(getShape());
  printer << 'x' << getElementType() << ", " << getEncoding() << ", "
          << SharedMemorySpaceAttr::get(getContext()) << ", mutable";
  if (getAllocShape() != getShape()) {
    printer << ", ";
    printer.printDimensionList(getAllocShape());
  }
  printer << '>';
}

static uint64_t countElements(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t extent : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, extent);
  return count;
}

LogicalResult verifyTileShape(function_ref<InFlightDiagnostic()> emitError,
                              ArrayRef<int64_t> shape) {
  if (shape.empty() || !llvm::all_of(shape, llvm::isPowerOf2_64))
    return emitError() << "a tile's extents must be powers of two";
  if (countElements(shape) > kMaxBufferElements)
    return emitError() << "a tile has at most " << kMaxBufferElements
                       << " elements";
  return success();
}

static bool isStorable(Type type) {
  if (!type.isIntOrFloat())
    return isa<tt::PointerType>(type);
  return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                            type.getIntOrFloatBitWidth());
}

/// Whether bases that `attr` lists have wrapped around to become `layout`.
static bool wrapsBases(Attribute attr, const LinearLayout &layout) {
  if (auto padded = dyn_cast<PaddedSharedAttr>(attr))
    attr = padded.getUnpadded();
  return isa<SharedLinearAttr>(attr) &&
         attr != SharedLinearAttr::get(attr.getContext(), layout);
}

LogicalResult MemDescType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  ArrayRef<int64_t> shape, Type elementType,
                                  Attribute encoding,
                                  ArrayRef<int64_t> allocShape) {
  if (!isStorable(elementType))
    return emitError() << "a buffer holds numbers or pointers, of 1, 8, 16, 32 "
                          "or 64 bits";
  if (!isa<SharedLayoutAttr>(encoding))
    return emitError() << "a buffer needs a layout in shared memory";
  if (!llvm::equal(shape, allocShape, std::less_equal()))
    return emitError() << "a slice must fit in the shape that it is taken from";

  auto attr = cast<LayoutAttr>(encoding);
  bool isRing = hasRingDimension(allocShape, attr);
  ArrayRef<int64_t> tile = allocShape.drop_front(isRing ? 1 : 0);
  if (failed(verifyTileShape(emitError, tile)) ||
      failed(verifyTileShape(emitError, shape.take_back(tile.size()))))
    return failure();
  if (shape.front() < 1 || countElements(allocShape) > kMaxBufferElements)
    return emitError() << "a ring has from 1 to " << kMaxBufferElements
                       << " elements";
  if (attr.getRank() == tile.size() || attr.getRank() == 0) {
    LinearLayout layout = attr.getLinearLayout(tile);
    if (wrapsBases(attr, layout))
      return emitError() << "the layout's bases must lie within the tile";
    if (layout.getSize(Input::Offset) == layout.getNumElements() &&
        layout.isSurjective())
      return success();
  }
  return emitError() << "the layout must give each element one offset";
}

//===--- Views ------------------------------------------------------------===//

/// Layouts are compared by where they put elements, however they are written.
static LogicalResult verifyViewType(Operation *view, MemDescType expected) {
  auto type = cast<MemDescType>(view->getResultTypes().front());
  if (type.getShape() == expected.getShape() &&
      type.getAllocShape() == expected.getAllocShape() &&
      type.getElementType() == expected.getElementType() &&
      type.getPaddings() == expected.getPaddings() &&
      getLinearLayout(type) == getLinearLayout(expected))
    return success();
  return view->emitOpError("moves no data, so its result must be ") << expected;
}

/// A view of `source` in which the same offsets hold the elements of `layout`.
static MemDescType getRearrangedType(MemDescType source,
                                     ArrayRef<int64_t> shape,
                                     const LinearLayout &layout) {
  MLIRContext *context = source.getContext();
  auto unpadded = SharedLinearAttr::get(context, layout);
  Attribute encoding = unpadded;
  if (!source.getPaddings().empty())
    encoding = PaddedSharedAttr::get(context, source.getPaddings(), unpadded);
  return MemDescType::get(context, shape, source.getElementType(), encoding,
                          layout.getShape());
}

void MemDescIndexOp::build(OpBuilder &builder, OperationState &state, Value src,
                           Value index) {
  build(builder, state, cast<MemDescType>(src.getType()).getSlotType(), src,
        index);
}

LogicalResult MemDescIndexOp::verify() {
  MemDescType ring = getSrc().getType();
  if (!ring.isRing())
    return emitOpError("needs a ring, with one more dimension than its layout");
  std::optional<int64_t> index = getConstantIntValue(getIndex());
  if (index && (*index < 0 || *index >= ring.getShape().front()))
    return emitOpError("needs an index within the ring");
  return verifyViewType(*this, ring.getSlotType());
}

void MemDescSubsliceOp::build(OpBuilder &builder, OperationState &state,
                              Value src, ArrayRef<int64_t> shape,
                              ArrayRef<OpFoldResult> offsets) {
  auto source = cast<MemDescType>(src.getType());
  auto [constants, values] = decomposeMixedValues(offsets);
  build(builder, state,
        MemDescType::get(source.getContext(), shape, source.getElementType(),
                         source.getEncoding(), source.getAllocShape()),
        src, values, constants);
}

SmallVector<OpFoldResult> MemDescSubsliceOp::getOffsets() {
  return getMixedValues(getStaticOffsets(), getDynamicOffsets(), getContext());
}

LogicalResult MemDescSubsliceOp::verify() {
  MemDescType source = getSrc().getType();
  ArrayRef<int64_t> shape = getType().getShape();
  if (failed(verifyListOfOperandsOrIntegers(*this, "offset", shape.size(),
                                            getStaticOffsets(),
                                            getDynamicOffsets())))
    return failure();
  if (getType().getAllocShape() != source.getAllocShape() ||
      getType().getEncoding() != source.getEncoding() ||
      getType().getElementType() != source.getElementType())
    return emitOpError("must keep the element type, the layout and the whole "
                       "shape of its buffer");
  for (auto [dim, offset] : llvm::enumerate(getOffsets())) {
    int64_t first = getConstantIntValue(offset).value_or(0);
    if (first < 0 || first > source.getShape()[dim] - shape[dim])
      return emitOpError("needs a slice within the buffer");
    if (first % shape[dim] != 0 && (dim > 0 || !source.isRing()))
      return emitOpError(
          "needs offsets that are multiples of the slice's shape");
  }
  return success();
}

static MemDescType getTransposedType(MemDescType source,
                                     ArrayRef<int32_t> order) {
  return getRearrangedType(
      source,
      applyPermutation(source.getShape(), llvm::to_vector_of<int64_t>(order)),
      getLinearLayout(source).transpose(order));
}

void MemDescTransOp::build(OpBuilder &builder, OperationState &state, Value src,
                           ArrayRef<int32_t> order) {
  build(builder, state,
        getTransposedType(cast<MemDescType>(src.getType()), order), src, order);
}

LogicalResult MemDescTransOp::verify() {
  MemDescType source = getSrc().getType();
  if (source.isRing())
    return emitOpError("needs one tile, not a ring; use ttg.memdesc_index");
  if (!std::ranges::is_permutation(getOrder(),
                                   getRowMajorOrder(source.getShape().size())))
    return emitOpError("needs an order that lists each dimension once");
  return verifyViewType(*this, getTransposedType(source, getOrder()));
}

LogicalResult MemDescReshapeOp::verify() {
  MemDescType source = getSrc().getType();
  ArrayRef<int64_t> shape = getType().getShape();
  if (source.isRing() || source.isSlice())
    return emitOpError("needs one whole tile, not a ring or a slice");
  if (countElements(shape) != countElements(source.getShape()))
    return emitOpError("must keep the number of elements");
  return verifyViewType(
      *this,
      getRearrangedType(source, shape, getLinearLayout(source).reshape(shape)));
}

} // namespace tilewright::ttg
