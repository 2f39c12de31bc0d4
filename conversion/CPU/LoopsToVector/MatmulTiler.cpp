#include "conversion/CPU/LoopsToVector/MatmulTiler.h"

#include "conversion/CPU/LoopsToVector/TransposedPanels.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Whether no microkernel can read the right matrix as it is.
bool needsCopy(MatmulOp op) {
  return op.getTransposed() || op.getRhsType() != op.getOperandType();
}

class MatmulTiler {
public:
  MatmulTiler(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
              const BlockPlan &plan)
      : op(op), microkernel(microkernel), builder(op, machine, plan),
        plan(builder.plan) {}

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
  ProductBuilder builder;
  const BlockPlan &plan;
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
  if (op.getTransposed())
    packTransposed(builder, rhs, packedRhs);
  else if (needsCopy(op))
    builder.packRhs(rhs, packedRhs);
  else
    microkernel.packRhs(builder, rhs, packedRhs);
  rhs = {packedRhs, builder.getPackedStride(), plan.rhs->element,
         plan.rowType.isScalable() ? rhs.length : Value()};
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

/// Full blocks, then a block of each lower power of two that the rest needs.
void MatmulTiler::emitWithLhsInPlace(const ResultBlock &columns) {
  Value done = builder.index(0);
  auto emitBlocks = [&](int64_t height, Value end) {
    builder.loop(done, end, builder.index(height), [&](Value first) {
      ResultBlock block = columns;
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

  Value rows = op.getRows();
  Value rest =
      builder.createOrFold<arith::RemUIOp>(rows, builder.index(plan.rows));
  auto lower = static_cast<int64_t>(llvm::bit_floor<uint64_t>(plan.rows - 1));
  // A very low block waits for its few sums, so 4 + 4 rows beat 7 + 1.
  if (2 * lower > plan.rows) {
    Value isUneven =
        builder.both(builder.less(rest, rows),
                     builder.equal(rest, builder.index(2 * lower - plan.rows)));
    rest = builder.select(isUneven, builder.index(2 * lower), rest);
  }
  emitBlocks(plan.rows, builder.sub(rows, rest));
  for (int64_t height = lower; height > 0; height /= 2) {
    Value later =
        builder.createOrFold<arith::RemUIOp>(rest, builder.index(height));
    emitBlocks(height, builder.sub(rows, later));
  }
}

/// All the blocks that read one panel of the right matrix. `columns` holds what
/// they have in common.
void MatmulTiler::emitColumns(const ResultBlock &columns) {
  auto emitBlocks = [&](const ResultBlock &block) {
    if (plan.lhs)
      emitWithPackedLhs(block);
    else
      emitWithLhsInPlace(block);
  };
  auto emitPacked = [&] {
    ResultBlock block = columns;
    packRhs(block.rhs);
    emitBlocks(block);
  };
  auto emitInPlace = [&] {
    ResultBlock block = columns;
    block.isCold = plan.rhs.has_value();
    if (block.isCold)
      return emitBlocks(block);
    builder.withLength(columns.length, [&](Value length) {
      block.length = block.rhs.length = length;
      block.isCold = length && builder.machine.getSlowMasks();
      emitBlocks(block);
      return Values();
    });
  };
  // A tile that is masked down to one block, as in decoding a few tokens, would
  // not repay the packing, nor the time to compile it unrolled.
  Value packs = plan.rhs && plan.isRhsPackingOptional
                    ? builder.less(builder.index(plan.rows), op.getRows())
                    : builder.boolean(plan.rhs.has_value());
  builder.when(packs, emitPacked, emitInPlace);
}

void MatmulTiler::run() {
  if (plan.lhs)
    packLhs();
  if (plan.rhs) {
    int64_t width = plan.rowType.isScalable() ? op.getShape()[1]
                                              : plan.rowType.getNumElements();
    packedRhs = builder.scratch(width * getPanelBytesPerLine(*plan.rhs));
  }

  Value lanes = builder.countLanes(plan.rowType);
  std::optional<int64_t> width = getConstantIntValue(op.getColumns());
  bool isWhole = !plan.rowType.isScalable() && width &&
                 *width % plan.rowType.getNumElements() == 0;
  builder.loop(builder.index(0), op.getColumns(), lanes, [&](Value first) {
    Value left = builder.sub(op.getColumns(), first);
    Value length = isWhole ? Value() : builder.min(left, lanes);
    Value bytes = builder.index(getElementBytes(op.getRhsType()));
    Panel rhs{op.getRhs(), op.getRhsStride(), op.getRhsType(), length};
    if (op.getTransposed())
      rhs.columnStride = std::exchange(rhs.stride, bytes);
    Value step = rhs.columnStride ? rhs.columnStride : bytes;
    rhs.address = builder.add(rhs.address, builder.mul(first, step));
    emitColumns({.firstColumn = first, .length = length, .rhs = rhs});
  });
}

} // namespace

void tileMatmul(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
                const BlockPlan &plan) {
  BlockPlan adjusted = plan;
  if (needsCopy(op)) {
    adjusted.rhs = plan.rhs.value_or(Packing{op.getOperandType()});
    adjusted.isRhsPackingOptional = false;
  }
  MatmulTiler(op, machine, microkernel, adjusted).run();
}

} // namespace tilewright::cpu
