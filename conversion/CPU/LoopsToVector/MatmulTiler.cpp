#include "conversion/CPU/LoopsToVector/MatmulTiler.h"

#include "conversion/CPU/LoopsToVector/TransposedPanels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Hardware prefetchers do not follow a panel from row to row.
constexpr int64_t kRowsAhead = 8;

/// The `bytes` at `address` need not exist.
void prefetch(Builder &builder, Value address, int64_t bytes) {
  constexpr uint32_t kKeepInAllCaches = 3;
  constexpr uint32_t kDataCache = 1;
  for (int64_t line = 0; line < bytes; line += kCacheLineBytes) {
    Value bits = builder.castInteger(builder.add(address, builder.index(line)),
                                     builder.getI64Type());
    Value pointer = LLVM::IntToPtrOp::create(
        builder, builder.getType<LLVM::LLVMPointerType>(), bits);
    LLVM::Prefetch::create(builder, pointer, /*rw=*/0, kKeepInAllCaches,
                           kDataCache);
  }
}

bool hasNarrowRhs(MatmulOp op) {
  return op.getRhsType() != op.getOperandType();
}

class MatmulTiler {
public:
  MatmulTiler(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
              const BlockPlan &plan)
      : op(op), microkernel(microkernel), builder(op, machine, plan),
        plan(builder.plan) {}

  void run();

private:
  /// Gets the rows of a block, and their addresses in the left matrix.
  using RowVisitor = function_ref<void(const Values &, const Values &)>;

  int64_t getPanelBytesPerLine(const Packing &packing);
  void forEachPackedLhsPanel(function_ref<void(Values rows, Value panel)> body);
  void packLhs();
  void forEachLhsPanelInPlace(RowVisitor body);
  void forEachLhsPanel(RowVisitor body);

  ResultBlock getColumns(Value first);
  void emit(ResultBlock block, const Values &rows, const Values &lhsRows);
  int64_t countRhsPanels() const {
    return plan.rowType.isScalable() ? 1 : plan.rhsPanels;
  }
  void forEachRhsPanel(Value start,
                       function_ref<void(ResultBlock, Value packed)> body);
  void packRhsByRows(Value start);
  void packRhs(Value start);
  void emitWithPackedRhs();
  void emitWithRhsInPlace();

  MatmulOp op;
  MicrokernelAttr microkernel;
  ProductBuilder builder;
  const BlockPlan &plan;
  /// Scratch for all the panels of the left matrix, and for some of the right.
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
void MatmulTiler::forEachPackedLhsPanel(
    function_ref<void(Values, Value)> body) {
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
  forEachPackedLhsPanel([&](Values rows, Value panel) {
    for (Value &row : rows)
      row = builder.add(op.getLhs(), builder.mul(row, op.getLhsStride()));
    microkernel.packLhs(builder, rows, panel);
  });
}

/// Full blocks, then a block of each lower power of two that the rest needs.
void MatmulTiler::forEachLhsPanelInPlace(RowVisitor body) {
  Value done = builder.index(0);
  auto visitBlocks = [&](int64_t height, Value end) {
    builder.loop(done, end, builder.index(height), [&](Value first) {
      Values rows;
      Values lhsRows;
      Value stride = op.getLhsStride();
      Value lhsRow = builder.add(op.getLhs(), builder.mul(first, stride));
      for (int64_t number : llvm::seq(height)) {
        rows.push_back(builder.add(first, builder.index(number)));
        lhsRows.push_back(lhsRow);
        lhsRow = builder.add(lhsRow, stride);
      }
      body(rows, lhsRows);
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
  visitBlocks(plan.rows, builder.sub(rows, rest));
  for (int64_t height = lower; height > 0; height /= 2) {
    Value later =
        builder.createOrFold<arith::RemUIOp>(rest, builder.index(height));
    visitBlocks(height, builder.sub(rows, later));
  }
}

void MatmulTiler::forEachLhsPanel(RowVisitor body) {
  if (!plan.lhs)
    return forEachLhsPanelInPlace(body);
  int64_t rowBytes = plan.lhs->depthGroup * getElementBytes(plan.lhs->element);
  forEachPackedLhsPanel([&](const Values &rows, Value panel) {
    Values lhsRows;
    for (int64_t number : llvm::seq(plan.rows))
      lhsRows.push_back(builder.add(panel, builder.index(number * rowBytes)));
    body(rows, lhsRows);
  });
}

/// What the blocks that start at the column `first` have in common, with their
/// right panel in place.
ResultBlock MatmulTiler::getColumns(Value first) {
  std::optional<int64_t> width = getConstantIntValue(op.getColumns());
  bool isWhole = !plan.rowType.isScalable() && width &&
                 *width % plan.rowType.getNumElements() == 0;
  Value length = isWhole ? Value()
                         : builder.min(builder.sub(op.getColumns(), first),
                                       builder.countLanes(plan.rowType));
  Value bytes = builder.index(getElementBytes(op.getRhsType()));
  Panel rhs{op.getRhs(), op.getRhsStride(), op.getRhsType(), length};
  if (op.getTransposed())
    rhs.columnStride = std::exchange(rhs.stride, bytes);
  Value step = rhs.columnStride ? rhs.columnStride : bytes;
  rhs.address = builder.add(rhs.address, builder.mul(first, step));
  return {.firstColumn = first, .length = length, .rhs = rhs};
}

void MatmulTiler::emit(ResultBlock block, const Values &rows,
                       const Values &lhsRows) {
  block.rows = rows;
  block.lhsRows = lhsRows;
  microkernel.emit(builder, block);
}

/// The panels that are packed together, from the column `start` on.
void MatmulTiler::forEachRhsPanel(Value start,
                                  function_ref<void(ResultBlock, Value)> body) {
  if (countRhsPanels() == 1)
    return body(getColumns(start), packedRhs);
  Value lanes = builder.countLanes(plan.rowType);
  Value count = builder.min(builder.sub(op.getColumns(), start),
                            builder.mul(lanes, countRhsPanels()));
  builder.loop(builder.index(0), count, lanes, [&](Value offset) {
    body(getColumns(builder.add(start, offset)),
         builder.advance(packedRhs, offset, getPanelBytesPerLine(*plan.rhs)));
  });
}

/// Reads the matrix in the order in which it lies in memory.
void MatmulTiler::packRhsByRows(Value start) {
  builder.loop(builder.index(0), op.getDepth(), builder.index(1), [&](Value k) {
    forEachRhsPanel(start, [&](ResultBlock columns, Value packed) {
      Panel &source = columns.rhs;
      Value from = builder.add(source.address, builder.mul(k, source.stride));
      prefetch(builder, builder.advance(from, source.stride, kRowsAhead),
               plan.rowType.getNumElements() * getElementBytes(source.element));
      Values row = builder.withLength(columns.length, [&](Value length) {
        source.length = length;
        return Values{builder.loadRow(source, from, plan.rhs->element)};
      });
      builder.storeVector(
          row[0],
          builder.add(packed, builder.mul(k, builder.getPackedStride())));
    });
  });
}

void MatmulTiler::packRhs(Value start) {
  if (countRhsPanels() > 1 && plan.depthStep == 1 && !op.getTransposed())
    return packRhsByRows(start);
  forEachRhsPanel(start, [&](const ResultBlock &columns, Value packed) {
    if (op.getTransposed())
      packTransposed(builder, columns.rhs, packed);
    else if (hasNarrowRhs(op))
      builder.packRhs(columns.rhs, packed);
    else
      microkernel.packRhs(builder, columns.rhs, packed);
  });
}

void MatmulTiler::emitWithPackedRhs() {
  bool isScalable = plan.rowType.isScalable();
  int64_t most = isScalable ? op.getShape()[1]
                            : countRhsPanels() * plan.rowType.getNumElements();
  packedRhs = builder.scratch(most * getPanelBytesPerLine(*plan.rhs));
  Value step = builder.mul(builder.countLanes(plan.rowType), countRhsPanels());
  builder.loop(builder.index(0), op.getColumns(), step, [&](Value start) {
    packRhs(start);
    forEachLhsPanel([&](const Values &rows, const Values &lhsRows) {
      forEachRhsPanel(start, [&](ResultBlock columns, Value packed) {
        columns.rhs = {packed, builder.getPackedStride(), plan.rhs->element,
                       isScalable ? columns.length : Value()};
        emit(std::move(columns), rows, lhsRows);
      });
    });
  });
}

void MatmulTiler::emitWithRhsInPlace() {
  auto emitColumns = [&](const ResultBlock &columns) {
    forEachLhsPanel([&](const Values &rows, const Values &lhsRows) {
      emit(columns, rows, lhsRows);
    });
  };
  Value lanes = builder.countLanes(plan.rowType);
  builder.loop(builder.index(0), op.getColumns(), lanes, [&](Value first) {
    ResultBlock columns = getColumns(first);
    // The packed form does the bulk of the work, if there is one.
    columns.isCold = plan.rhs.has_value();
    if (columns.isCold)
      return emitColumns(columns);
    builder.withLength(columns.length, [&](Value length) {
      columns.length = columns.rhs.length = length;
      columns.isCold = length && builder.machine.getSlowMasks();
      emitColumns(columns);
      return Values();
    });
  });
}

void MatmulTiler::run() {
  if (plan.lhs)
    packLhs();
  // A tile that is masked down to one block, as in decoding a few tokens, would
  // not repay the packing.
  Value packs = plan.rhs && plan.isRhsPackingOptional
                    ? builder.less(builder.index(plan.rows), op.getRows())
                    : builder.boolean(plan.rhs.has_value());
  builder.when(
      packs, [&] { emitWithPackedRhs(); }, [&] { emitWithRhsInPlace(); });
}

} // namespace

void tileMatmul(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
                const BlockPlan &plan) {
  BlockPlan adjusted = plan;
  if (op.getTransposed() || (hasNarrowRhs(op) && !plan.extendsRhs)) {
    adjusted.rhs = plan.rhs.value_or(Packing{op.getOperandType()});
    adjusted.isRhsPackingOptional = false;
  }
  MatmulTiler(op, machine, microkernel, adjusted).run();
}

} // namespace tilewright::cpu
