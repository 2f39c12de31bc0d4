#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/IR/Swizzle.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_STAGEDOTOPERANDS
#include "dialects/ttg/Transforms/Passes.h.inc"

/// The most that a lane holds of an operand all through a loop: 32 registers.
constexpr unsigned kMaxResidentBits = 32 * 32;
/// The multiply-adds of a scalar dot that are worth unrolling.
constexpr int64_t kUnrolledMultiplyAdds = 512;

/// Whether one exchange between pairs of lanes, at most, does the conversion.
static bool staysInRegisters(const LinearLayout &from, const LinearLayout &to) {
  auto lanes =
      llvm::zip_equal(from.getBases(Input::Lane), to.getBases(Input::Lane));
  return from.getBases(Input::Warp) == to.getBases(Input::Warp) &&
         llvm::count_if(lanes, [](auto pair) {
           return std::get<0>(pair) != std::get<1>(pair);
         }) <= 1;
}

/// What lanes fetch in the target's cooperative read of `reader`, if it has one
/// whose vectors the writer can store whole.
static std::optional<LinearLayout> findFetchLayout(MatrixLayoutAttr matrix,
                                                   const LinearLayout &writer,
                                                   const LinearLayout &reader,
                                                   unsigned bitWidth) {
  auto isWrittenTogether = [&](uint32_t basis) {
    return writer.findRegister(basis).has_value();
  };
  for (bool transposes : {false, true}) {
    if (!matrix.hasCooperativeRead(bitWidth, transposes)) {
      if (llvm::any_of(reader.getBases(Input::Register).take_front(),
                       isWrittenTogether))
        break;
      continue;
    }
    LinearLayout fetched = matrix.getFetchLayout(reader, bitWidth, transposes);
    ArrayRef<uint32_t> vector = fetched.getBases(Input::Register).take_front(2);
    if (vector.size() == 2 && llvm::all_of(vector, isWrittenTogether))
      return fetched;
  }
  return std::nullopt;
}

static bool isScalarDot(Operation *dot) {
  return !isa<MatrixLayoutAttr>(getEncoding(dot->getResult(0)));
}

/// How much of K a scalar dot unrolls.
static int64_t getScalarWindow(Operation *dot) {
  int64_t results = getLinearLayout(dot->getResult(0)).getNumRegisters();
  return std::clamp<int64_t>(kUnrolledMultiplyAdds / results, 4, 32);
}

/// The part of an operand that one read fetches, in the operand's own shape.
static LinearLayout getReadLayout(OpOperand &operand) {
  LinearLayout layout = getLinearLayout(operand.get());
  if (!isScalarDot(operand.getOwner()))
    return layout;
  SmallVector<int64_t> window(layout.getShape());
  int64_t &depth = window[getKDim(window.size(), operand.getOperandNumber())];
  depth = std::min(depth, getScalarWindow(operand.getOwner()));
  return layout.resize(window).resize(layout.getShape());
}

/// Turns a scalar dot into a loop over K, if both operands are in buffers.
static void rollScalarDot(tt::DotOp dot) {
  std::array loads = {dot.getA().getDefiningOp<LocalLoadOp>(),
                      dot.getB().getDefiningOp<LocalLoadOp>()};
  int64_t depth = dot.getA().getType().getShape().back();
  int64_t window = getScalarWindow(dot);
  if (depth <= window || !llvm::all_of(loads, [&](LocalLoadOp load) {
        return load && !load.getSrc().getType().isSlice() && load->hasOneUse();
      }))
    return;

  ImplicitLocOpBuilder builder(dot.getLoc(), dot);
  Value zero = createIndex(builder, 0);
  Value end = createIndex(builder, depth);
  auto loop = scf::ForOp::create(
      builder, zero, end, createIndex(builder, window), ValueRange{dot.getC()});
  dot.replaceAllUsesWith(loop.getResult(0));
  builder.setInsertionPointToStart(loop.getBody());
  dot->moveBefore(scf::YieldOp::create(builder, dot.getResult()));
  dot.getCMutable().assign(loop.getRegionIterArg(0));
  for (auto [opIdx, load] : llvm::enumerate(loads)) {
    SmallVector<int64_t> shape(load.getType().getShape());
    SmallVector<OpFoldResult> origin(shape.size(), builder.getIndexAttr(0));
    unsigned kDim = getKDim(shape.size(), opIdx);
    shape[kDim] = window;
    origin[kDim] = loop.getInductionVar();
    builder.setInsertionPoint(dot);
    load.getSrcMutable().assign(MemDescSubsliceOp::create(
        builder, load.getLoc(), load.getSrc(), shape, origin));
    load.getResult().setType(load.getType().clone(shape));
    load->moveBefore(dot);
  }
}

namespace {

struct StageDotOperandsPass : impl::StageDotOperandsBase<StageDotOperandsPass> {
  using Base::Base;

  LinearLayout chooseBufferLayout(ConvertLayoutOp convert,
                                  const LinearLayout &reader) const {
    RankedTensorType type = convert.getType();
    LinearLayout writer = getLinearLayout(convert.getSrc());
    unsigned bitWidth = getStorageBitWidth(type);
    auto operand = dyn_cast<DotOperandAttr>(type.getEncoding());
    auto matrix = dyn_cast_if_present<MatrixLayoutAttr>(
        operand ? operand.getParent() : Attribute());
    if (!matrix)
      return chooseSharedLayout(writer, reader, bitWidth, lineBytes);
    // With the sides swapped, lines keep the writer's rows, and the read is the
    // one that is swizzled.
    if (auto fetched = findFetchLayout(matrix, writer, reader, bitWidth))
      return chooseSharedLayout(*fetched, writer, bitWidth, kDefaultLineBytes,
                                lineBytes);
    return chooseSharedLayout(
        writer,
        matrix.hasCooperativeRead(bitWidth, /*transposes=*/false)
            ? matrix.getFetchLayout(reader, bitWidth, /*transposes=*/false)
            : reader,
        bitWidth, lineBytes);
  }

  /// One buffer serves all the dots that share a conversion.
  LocalAllocOp getBuffer(ConvertLayoutOp convert, const LinearLayout &reader) {
    LocalAllocOp &buffer = buffers[convert];
    if (buffer)
      return buffer;
    RankedTensorType type = convert.getType();
    LinearLayout layout = chooseBufferLayout(convert, reader);
    auto bufferType =
        MemDescType::get(&getContext(), type.getShape(), type.getElementType(),
                         SharedLinearAttr::get(&getContext(), layout));
    OpBuilder builder(convert);
    buffer = LocalAllocOp::create(builder, convert.getLoc(), bufferType,
                                  convert.getSrc());
    return buffer;
  }

  void stageOperand(OpOperand &operand) {
    Operation *dot = operand.getOwner();
    auto convert = operand.get().getDefiningOp<ConvertLayoutOp>();
    if (!convert)
      return;
    LinearLayout layout = getLinearLayout(convert.getType());
    if (!isScalarDot(dot) &&
        staysInRegisters(getLinearLayout(convert.getSrc()), layout))
      return;

    unsigned bits =
        layout.getNumRegisters() * getStorageBitWidth(convert.getType());
    bool isResident = convert->getBlock() != dot->getBlock() &&
                      bits <= kMaxResidentBits && !isScalarDot(dot);
    Value buffer = getBuffer(convert, getReadLayout(operand));
    OpBuilder builder(isResident ? convert.getOperation() : dot);
    operand.set(LocalLoadOp::create(builder, convert.getLoc(),
                                    convert.getType(), buffer));
  }

  void runOnOperation() override {
    for (Operation *dot : tt::collectOps<tt::DotOpInterface>(getOperation())) {
      for (OpOperand &operand : dot->getOpOperands())
        if (!tt::DotOpInterface::isAccumulator(operand))
          stageOperand(operand);
      if (auto plain = dyn_cast<tt::DotOp>(dot); plain && isScalarDot(dot))
        rollScalarDot(plain);
    }
    for (Operation *convert : llvm::make_first_range(buffers))
      if (convert->use_empty())
        convert->erase();
    buffers.clear();
  }

  DenseMap<Operation *, LocalAllocOp> buffers;
};

} // namespace

} // namespace tilewright::ttg
