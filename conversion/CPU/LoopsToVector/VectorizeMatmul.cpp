// The loops around a microkernel. dialects/cpu/IR/Microkernel.h has the terms.

#include "conversion/CPU/Passes.h"

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_VECTORIZEMATMUL
#include "conversion/CPU/Passes.h.inc"

namespace {

class MatmulTiler {
public:
  MatmulTiler(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
              const BlockPlan &plan)
      : op(op), microkernel(microkernel), plan(plan),
        builder(op, machine, plan) {}

  void run();

private:
  int64_t getPanelBytesPerLine(const Packing &packing);
  void forEachPackedPanel(function_ref<void(Values rows, Value panel)> body);
  void packLhs();
  void packRhs(Panel &rhs);
  void emitWithPackedLhs(ResultBlock block);
  void emitWithLhsInPlace(const ResultBlock &columns);
  void emitColumns(const ResultBlock &columns);

  MatmulOp op;
  MicrokernelAttr microkernel;
  const BlockPlan &plan;
  ProductBuilder builder;
  /// Scratch for all the panels of the left matrix, and for one of the right.
  Value packedLhs;
  Value packedRhs;
};

/// The room that one row of the left matrix, or one column of the right, takes.
int64_t MatmulTiler::getPanelBytesPerLine(const Packing &packing) {
  return llvm::alignTo(op.getShape()[2], plan.depthStep) *
         getElementBytes(packing.element);
}

/// The last panel repeats the last valid row. Its copies give equal results,
/// which go to the same place, so no access needs a guard.
void MatmulTiler::forEachPackedPanel(function_ref<void(Values, Value)> body) {
  Value last = builder.sub(op.getRows(), builder.index(1));
  auto visit = [&](Value first) {
    Values rows;
    for (int64_t number : llvm::seq(plan.rows))
      rows.push_back(
          builder.min(builder.add(first, builder.index(number)), last));
    body(rows,
         builder.advance(packedLhs, first, getPanelBytesPerLine(*plan.lhs)));
  };
  builder.loop(builder.index(0), op.getRows(), builder.index(plan.rows), visit);
}

void MatmulTiler::packLhs() {
  int64_t rows = llvm::alignTo(op.getShape()[0], plan.rows);
  packedLhs = builder.scratch(rows * getPanelBytesPerLine(*plan.lhs));
  forEachPackedPanel([&](Values rows, Value panel) {
    for (Value &row : rows)
      row = builder.add(op.getLhs(), builder.mul(row, op.getLhsStride()));
    microkernel.packLhs(builder, rows, panel);
  });
}

/// Replaces `rhs` by its packed copy.
void MatmulTiler::packRhs(Panel &rhs) {
  microkernel.packRhs(builder, rhs, packedRhs);
  auto [element, depthGroup] = *plan.rhs;
  int64_t groupBytes =
      plan.rowType.getNumElements() * depthGroup * getElementBytes(element);
  rhs = {packedRhs, builder.index(groupBytes), element, /*length=*/Value()};
}

void MatmulTiler::emitWithPackedLhs(ResultBlock block) {
  int64_t rowBytes = plan.lhs->depthGroup * getElementBytes(plan.lhs->element);
  forEachPackedPanel([&](Values rows, Value panel) {
    block.rows = std::move(rows);
    for (int64_t number : llvm::seq(plan.rows))
      block.lhsRows.push_back(
          builder.add(panel, builder.index(number * rowBytes)));
    microkernel.emit(builder, block);
  });
}

/// Full blocks, then the block that is left of a whole tile, then single rows
/// for what may be left of a partial one.
void MatmulTiler::emitWithLhsInPlace(const ResultBlock &columns) {
  Value done = builder.index(0);
  auto emitBlocks = [&](int64_t height, bool isCold) {
    Value step = builder.index(height);
    Value rest = builder.createOrFold<arith::RemUIOp>(
        builder.sub(op.getRows(), done), step);
    Value end = builder.sub(op.getRows(), rest);
    builder.loop(done, end, step, [&](Value first) {
      ResultBlock block = columns;
      block.isCold |= isCold;
      Value stride = op.getLhsStride();
      Value lhsRow = builder.add(op.getLhs(), builder.mul(first, stride));
      for (int64_t number : llvm::seq(height)) {
        block.rows.push_back(builder.add(first, builder.index(number)));
        block.lhsRows.push_back(lhsRow);
        lhsRow = builder.add(lhsRow, stride);
      }
      microkernel.emit(builder, block);
    });
    done = end;
  };
  emitBlocks(plan.rows, /*isCold=*/false);
  int64_t lastHeight = op.getShape()[0] % plan.rows;
  if (lastHeight > 0)
    emitBlocks(lastHeight, /*isCold=*/false);
  if (lastHeight != 1 && plan.rows != 1)
    emitBlocks(1, /*isCold=*/true);
}

/// All the blocks that read one panel of the right matrix. `columns` holds what
/// they have in common.
void MatmulTiler::emitColumns(const ResultBlock &columns) {
  auto emit = [&](bool packs) {
    ResultBlock block = columns;
    if (packs)
      packRhs(block.rhs);
    block.isCold = plan.rhs && !packs;
    if (plan.lhs)
      emitWithPackedLhs(block);
    else
      emitWithLhsInPlace(block);
  };
  // A tile that is masked down to one block, as in decoding a few tokens, would
  // not repay the packing, nor the time to compile it unrolled.
  Value packs = plan.rhs && plan.isRhsPackingOptional
                    ? builder.less(builder.index(plan.rows), op.getRows())
                    : builder.boolean(plan.rhs.has_value());
  builder.when(packs, [&] { emit(true); }, [&] { emit(false); });
}

void MatmulTiler::run() {
  if (plan.lhs)
    packLhs();
  if (plan.rhs)
    packedRhs = builder.scratch(plan.rowType.getNumElements() *
                                getPanelBytesPerLine(*plan.rhs));

  Value lanes = builder.countLanes(plan.rowType);
  std::optional<int64_t> width = getConstantIntValue(op.getColumns());
  bool isWhole = !plan.rowType.isScalable() && width &&
                 *width % plan.rowType.getNumElements() == 0;
  builder.loop(builder.index(0), op.getColumns(), lanes, [&](Value first) {
    Value left = builder.sub(op.getColumns(), first);
    Value length = isWhole ? Value() : builder.min(left, lanes);
    Type element = op.getOperandType();
    Value rhs = builder.advance(op.getRhs(), first, getElementBytes(element));
    emitColumns({.firstColumn = first,
                 .length = length,
                 .rhs = {rhs, op.getRhsStride(), element, length}});
  });
}

LogicalResult checkPlan(MatmulOp op, MicrokernelAttr microkernel,
                        const BlockPlan &plan) {
  if (plan.rhs && plan.rowType.isScalable())
    return op.emitError() << microkernel
                          << " cannot pack a panel of scalable width";
  for (const std::optional<Packing> &packing : {plan.lhs, plan.rhs})
    if (packing && plan.depthStep % packing->depthGroup != 0)
      return op.emitError() << "the depth step of " << microkernel
                            << " is not a multiple of its depth groups";
  return success();
}

LogicalResult vectorizeMatmul(MatmulOp op, MachineAttr machine) {
  ArrayRef<int64_t> shape = op.getShape();
  auto selected =
      selectMicrokernel(machine, {shape[0], shape[1], shape[2],
                                  op.getOperandType(), op.getResultType()});
  if (!selected)
    return op.emitError() << "the machine has no microkernel that multiplies "
                          << op.getOperandType() << " into "
                          << op.getResultType() << " in this shape";
  const auto &[microkernel, plan] = *selected;
  if (failed(checkPlan(op, microkernel, plan)))
    return failure();
  MatmulTiler(op, machine, microkernel, plan).run();
  op.erase();
  return success();
}

struct VectorizeMatmul : impl::VectorizeMatmulBase<VectorizeMatmul> {
  void runOnOperation() override {
    FailureOr<MachineAttr> machine = MachineAttr::lookup(getOperation());
    auto visit = [&](MatmulOp op) -> WalkResult {
      return vectorizeMatmul(op, *machine);
    };
    if (failed(machine) || getOperation().walk(visit).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace tilewright::cpu
