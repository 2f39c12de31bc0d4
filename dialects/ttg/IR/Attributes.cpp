// The linear layout, the checks and the text of each layout attribute.

#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/Builders.h"

#include <bit>

using namespace mlir;

namespace tilewright::ttg {

using EmitError = function_ref<InFlightDiagnostic()>;

static bool arePowersOfTwo(ArrayRef<int32_t> values) {
  return llvm::all_of(values, [](int32_t value) {
    return value > 0 && llvm::isPowerOf2_32(value);
  });
}

static LogicalResult verifyOrder(EmitError emitError, ArrayRef<int32_t> order) {
  auto dims = llvm::seq<int32_t>(static_cast<int32_t>(order.size()));
  if (order.empty() ||
      !std::is_permutation(order.begin(), order.end(), dims.begin()))
    return emitError() << "order must list each dimension once";
  return success();
}

static bool isRegisterLayout(Attribute attr) {
  return isa<LayoutAttr>(attr) && !isa<SharedLayoutAttr>(attr);
}

//===--- Blocked ----------------------------------------------------------===//

unsigned BlockedAttr::getRank() const { return getOrder().size(); }

LinearLayout BlockedAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  LayoutBuilder builder(shape);
  for (auto [input, counts] : {std::pair(Input::Register, getSizePerThread()),
                               std::pair(Input::Lane, getThreadsPerWarp()),
                               std::pair(Input::Warp, getWarpsPerCTA())})
    for (int32_t dim : getOrder())
      builder.distribute(input, dim, counts[dim]);
  for (int32_t dim : getOrder())
    builder.distributeRest(Input::Register, dim);
  return builder.build();
}

LogicalResult BlockedAttr::verify(EmitError emitError,
                                  ArrayRef<int32_t> sizePerThread,
                                  ArrayRef<int32_t> threadsPerWarp,
                                  ArrayRef<int32_t> warpsPerCTA,
                                  ArrayRef<int32_t> order) {
  for (ArrayRef<int32_t> counts : {sizePerThread, threadsPerWarp, warpsPerCTA})
    if (counts.size() != order.size() || !arePowersOfTwo(counts))
      return emitError() << "sizePerThread, threadsPerWarp and warpsPerCTA "
                            "need a power of two for each dimension";
  return verifyOrder(emitError, order);
}

//===--- Slice ------------------------------------------------------------===//

unsigned SliceAttr::getRank() const {
  return cast<LayoutAttr>(getParent()).getRank() - 1;
}

LinearLayout SliceAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  SmallVector<int64_t> expanded(shape);
  expanded.insert(expanded.begin() + getDim(), 1);
  return cast<LayoutAttr>(getParent()).getLinearLayout(expanded).reshape(shape);
}

LogicalResult SliceAttr::verify(EmitError emitError, unsigned dim,
                                Attribute parent) {
  if (!isRegisterLayout(parent) || dim >= cast<LayoutAttr>(parent).getRank())
    return emitError() << "the parent must be a layout in registers with a "
                          "dimension "
                       << dim;
  return success();
}

//===--- Dot operand ------------------------------------------------------===//

unsigned DotOperandAttr::getRank() const {
  return cast<LayoutAttr>(getParent()).getRank();
}

LinearLayout DotOperandAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  if (auto matrix = dyn_cast<MatrixLayoutAttr>(getParent()))
    return matrix.getOperandLayout(shape, getOpIdx(), getKWidth());

  LinearLayout result = cast<LayoutAttr>(getParent()).getLinearLayout(shape);
  LinearLayout operand =
      LayoutBuilder(shape)
          .distributeRest(Input::Register, getKDim(shape.size(), getOpIdx()))
          .build();
  for (Input input : kInputs)
    for (uint32_t basis : result.getBases(input))
      operand.append(input,
                     projectOnOperand(result, basis, operand, getOpIdx()));
  return operand;
}

LogicalResult DotOperandAttr::verify(EmitError emitError, unsigned opIdx,
                                     Attribute parent, unsigned kWidth) {
  if (opIdx > 1 || !llvm::isPowerOf2_32(kWidth))
    return emitError() << "opIdx must be 0 or 1, and kWidth a power of two";
  if (!isRegisterLayout(parent) || cast<LayoutAttr>(parent).getRank() < 2)
    return emitError() << "the parent must be a matrix's layout in registers";
  return success();
}

//===--- Swizzled shared --------------------------------------------------===//

unsigned SwizzledSharedAttr::getRank() const { return getOrder().size(); }

LinearLayout
SwizzledSharedAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  ArrayRef<int32_t> order = getOrder();
  LinearLayout layout(shape);
  for (auto [position, dim] : llvm::enumerate(order)) {
    for (int64_t step = 1; step < shape[dim]; step *= 2) {
      SmallVector<int64_t> coordinates(shape.size(), 0);
      coordinates[dim] = step;
      if (position == 1)
        coordinates[order[0]] = step / getPerPhase() % getMaxPhase() * getVec();
      layout.append(Input::Offset, layout.getElement(coordinates));
    }
  }
  return layout;
}

LogicalResult SwizzledSharedAttr::verify(EmitError emitError, unsigned vec,
                                         unsigned perPhase, unsigned maxPhase,
                                         ArrayRef<int32_t> order) {
  if (!llvm::all_of(std::array{vec, perPhase, maxPhase}, llvm::isPowerOf2_32))
    return emitError() << "vec, perPhase and maxPhase must be powers of two";
  return verifyOrder(emitError, order);
}

//===--- Layouts given by their bases -------------------------------------===//

static ArrayAttr encodeBases(MLIRContext *context, const LinearLayout &layout,
                             Input input) {
  Builder builder(context);
  SmallVector<Attribute> bases;
  for (uint32_t basis : layout.getBases(input))
    bases.push_back(builder.getI64ArrayAttr(layout.getCoordinates(basis)));
  return builder.getArrayAttr(bases);
}

static SmallVector<int64_t> decodeBasis(Attribute basis) {
  return llvm::map_to_vector(cast<ArrayAttr>(basis), [](Attribute coordinate) {
    return cast<IntegerAttr>(coordinate).getInt();
  });
}

static void appendBases(LinearLayout &layout, Input input, ArrayAttr bases) {
  for (Attribute basis : bases)
    layout.append(input, layout.getElement(decodeBasis(basis)));
}

/// Checks that `bases` is a list of coordinate lists, all of one rank.
static LogicalResult verifyBases(EmitError emitError,
                                 ArrayRef<Attribute> bases) {
  auto isCoordinate = [](Attribute attr) {
    auto integer = dyn_cast<IntegerAttr>(attr);
    return integer && integer.getType().isSignlessInteger(64) &&
           integer.getInt() >= 0;
  };
  for (Attribute basis : bases) {
    auto list = dyn_cast<ArrayAttr>(basis);
    if (!list || list.empty() || !llvm::all_of(list, isCoordinate) ||
        list.size() != cast<ArrayAttr>(bases.front()).size())
      return emitError() << "each basis needs a coordinate for each dimension";
  }
  if (bases.size() > 31)
    return emitError() << "a layout has at most 31 bases";
  return success();
}

/// Parses `{name = [...], ...}`. A name that is left out has an empty list.
static FailureOr<SmallVector<ArrayAttr>> parseLists(AsmParser &parser,
                                                    ArrayRef<StringRef> names) {
  SMLoc loc = parser.getCurrentLocation();
  DictionaryAttr fields;
  if (parser.parseAttribute(fields))
    return failure();
  ArrayAttr none = parser.getBuilder().getArrayAttr({});
  SmallVector<ArrayAttr> lists(names.size(), none);
  for (NamedAttribute field : fields) {
    // Clusters of workgroups do not exist here, but their empty list may.
    if (field.getName() == "block" && field.getValue() == none)
      continue;
    const auto *name = llvm::find(names, field.getName());
    if (name == names.end() || !isa<ArrayAttr>(field.getValue()))
      return parser.emitError(loc) << "unexpected field " << field.getName();
    lists[name - names.begin()] = cast<ArrayAttr>(field.getValue());
  }
  return lists;
}

LinearAttr LinearAttr::get(MLIRContext *context, const LinearLayout &layout) {
  return get(context, encodeBases(context, layout, Input::Register),
             encodeBases(context, layout, Input::Lane),
             encodeBases(context, layout, Input::Warp));
}

unsigned LinearAttr::getRank() const {
  auto bases = llvm::concat<const Attribute>(
      getRegisters().getValue(), getLanes().getValue(), getWarps().getValue());
  return cast<ArrayAttr>(*bases.begin()).size();
}

LinearLayout LinearAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  LinearLayout layout(shape);
  appendBases(layout, Input::Register, getRegisters());
  appendBases(layout, Input::Lane, getLanes());
  appendBases(layout, Input::Warp, getWarps());
  for (uint32_t bit = 1; bit < layout.getNumElements(); bit *= 2)
    if (llvm::none_of(kInputs, [&](Input input) {
          return llvm::is_contained(layout.getBases(input), bit);
        }))
      layout.append(Input::Register, bit);
  return layout;
}

LogicalResult LinearAttr::verify(EmitError emitError, ArrayAttr registers,
                                 ArrayAttr lanes, ArrayAttr warps) {
  SmallVector<Attribute> all;
  for (ArrayAttr bases : {registers, lanes, warps})
    llvm::append_range(all, bases);
  if (all.empty())
    return emitError() << "a linear layout needs a basis, to tell its rank";
  if (failed(verifyBases(emitError, all)))
    return failure();
  for (Attribute basis : all) {
    int bits = 0;
    for (int64_t coordinate : decodeBasis(basis))
      bits += std::popcount(static_cast<uint64_t>(coordinate));
    if (bits > 1 || (bits == 1 && llvm::count(all, basis) > 1))
      return emitError() << "in registers, each basis must be zero or a bit "
                            "of its own, unlike "
                         << basis;
  }
  return success();
}

Attribute LinearAttr::parse(AsmParser &parser, Type /*type*/) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  auto lists = parseLists(parser, {"register", "lane", "warp"});
  if (failed(lists) || parser.parseGreater())
    return {};
  return parser.getChecked<LinearAttr>(loc, parser.getContext(), (*lists)[0],
                                       (*lists)[1], (*lists)[2]);
}

void LinearAttr::print(AsmPrinter &printer) const {
  printer << "<{register = " << getRegisters() << ", lane = " << getLanes()
          << ", warp = " << getWarps() << ", block = []}>";
}

SharedLinearAttr SharedLinearAttr::get(MLIRContext *context,
                                       const LinearLayout &layout) {
  return get(context, encodeBases(context, layout, Input::Offset));
}

unsigned SharedLinearAttr::getRank() const {
  return getOffsets().empty() ? 0 : cast<ArrayAttr>(getOffsets()[0]).size();
}

LinearLayout SharedLinearAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  LinearLayout layout(shape);
  appendBases(layout, Input::Offset, getOffsets());
  return layout;
}

LogicalResult SharedLinearAttr::verify(EmitError emitError, ArrayAttr offsets) {
  return verifyBases(emitError, offsets.getValue());
}

Attribute SharedLinearAttr::parse(AsmParser &parser, Type /*type*/) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  auto lists = parseLists(parser, {"offset"});
  if (failed(lists))
    return {};
  // Triton states this, which holds for every buffer here.
  if (succeeded(parser.parseOptionalComma())) {
    unsigned alignment = 0;
    if (parser.parseKeyword("alignment") || parser.parseEqual() ||
        parser.parseInteger(alignment))
      return {};
    if (alignment > kBufferAlignment) {
      parser.emitError(loc)
          << "a buffer cannot ask for an alignment over " << kBufferAlignment;
      return {};
    }
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<SharedLinearAttr>(loc, parser.getContext(),
                                             lists->front());
}

void SharedLinearAttr::print(AsmPrinter &printer) const {
  printer << "<{offset = " << getOffsets() << "}>";
}

//===--- Padded shared ----------------------------------------------------===//

unsigned PaddedSharedAttr::getRank() const { return getUnpadded().getRank(); }

LinearLayout PaddedSharedAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  return getUnpadded().getLinearLayout(shape);
}

LogicalResult PaddedSharedAttr::verify(EmitError emitError,
                                       ArrayRef<Padding> paddings,
                                       SharedLinearAttr /*unpadded*/) {
  for (auto [interval, size] : paddings)
    if (!llvm::isPowerOf2_32(interval) || !llvm::isPowerOf2_32(size) ||
        std::max(interval, size) > kMaxBufferElements)
      return emitError()
             << "intervals and paddings must be powers of two, up to "
             << kMaxBufferElements;
  return success();
}

/// The layout that counts through `shape` in `order`, fastest dimension first.
static SharedLinearAttr layOutInOrder(EmitError emitError, ArrayAttr order,
                                      ArrayAttr shape) {
  if (failed(verifyBases(emitError, {order, shape})))
    return {};
  MLIRContext *context = order.getContext();
  auto dims = llvm::to_vector_of<int32_t>(decodeBasis(order));
  SmallVector<int64_t> extents = decodeBasis(shape);
  if (failed(verifyOrder(emitError, dims)) ||
      failed(verifyTileShape(emitError, extents)))
    return {};
  auto plain = SwizzledSharedAttr::get(context, 1, 1, 1, dims);
  return SharedLinearAttr::get(context, plain.getLinearLayout(extents));
}

Attribute PaddedSharedAttr::parse(AsmParser &parser, Type /*type*/) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Padding> paddings;
  auto parsePadding = [&] {
    Padding &padding = paddings.emplace_back();
    return failure(parser.parseInteger(padding.interval) ||
                   parser.parseColon() || parser.parsePlus() ||
                   parser.parseInteger(padding.size));
  };
  if (parser.parseLess() || parser.parseCommaSeparatedList(
                                AsmParser::Delimiter::Square, parsePadding))
    return {};
  auto lists = parseLists(parser, {"offset", "order", "shape"});
  if (failed(lists) || parser.parseGreater())
    return {};

  auto emitError = [&] { return parser.emitError(loc); };
  MLIRContext *context = parser.getContext();
  ArrayAttr offsets = (*lists)[0];
  SharedLinearAttr unpadded =
      offsets.empty() && !(*lists)[1].empty()
          ? layOutInOrder(emitError, (*lists)[1], (*lists)[2])
          : SharedLinearAttr::getChecked(emitError, context, offsets);
  if (!unpadded)
    return {};
  return getChecked(emitError, context, ArrayRef(paddings), unpadded);
}

void PaddedSharedAttr::print(AsmPrinter &printer) const {
  printer << "<[";
  llvm::interleaveComma(getPaddings(), printer, [&](Padding padding) {
    printer << padding.interval << ":+" << padding.size;
  });
  printer << "] {offset = " << getUnpadded().getOffsets() << ", block = []}>";
}

} // namespace tilewright::ttg
