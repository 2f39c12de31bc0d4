#include "conversion/CPU/Passes.h"

#include "conversion/CPU/LinalgToLoops/Assembly.h"
#include "conversion/CPU/LinalgToLoops/Collectives.h"
#include "conversion/CPU/LinalgToLoops/Nests.h"
#include "conversion/CPU/LinalgToLoops/ProductLoops.h"
#include "conversion/CPU/LinalgToLoops/Products.h"
#include "conversion/CPU/LinalgToLoops/Recurrences.h"
#include "conversion/CPU/LinalgToLoops/ReductionLoops.h"
#include "conversion/CPU/LinalgToLoops/Scans.h"
#include "conversion/CPU/LinalgToLoops/WrappedViews.h"
#include "dialects/tt/IR/Dialect.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_CONVERTLINALGTOLOOPS
#include "conversion/CPU/Passes.h.inc"

namespace {

bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

/// Lowers a function in program order. New operations go before the ones they
/// replace, which are erased at the end.
class FunctionLowering {
public:
  FunctionLowering(func::FuncOp function, AssemblySyntax syntax)
      : function(function), syntax(syntax), demands(function) {}

  LogicalResult run();

private:
  void lowerRegion(Region &region);
  void lower(Operation *op);
  void lowerFor(scf::ForOp op);
  void lowerWhile(scf::WhileOp op);
  void lowerIf(scf::IfOp op);
  void lowerConstant(arith::ConstantOp op);
  void lowerReshape(Operation *op);
  void lowerStore(StoreViewOp op);
  void lowerInlineAsm(tt::ElementwiseInlineAsmOp op);

  void allocateResults(Operation *op);
  void shareBuffers(ValueRange tensors, ValueRange owners);
  void passTiles(Operation *terminator, ValueRange sources, ValueRange targets);
  void defineResults(Operation *op, const Tiles &results);
  void removeTensors();

  func::FuncOp function;
  AssemblySyntax syntax;
  DemandAnalysis demands;
  TileTable tiles;
  SmallVector<Operation *> replaced;
  /// Deferred, because the demand analysis may refer to the old values.
  SmallVector<std::pair<Value, Value>> scalarReplacements;
  SmallVector<Operation *> controlFlow;
  bool hasFailed = false;
};

void FunctionLowering::allocateResults(Operation *op) {
  Builder builder(op);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
    tiles.define(result, Tile::allocate(builder, result.getType()));
}

void FunctionLowering::shareBuffers(ValueRange tensors, ValueRange owners) {
  for (auto [tensor, owner] : llvm::zip_equal(tensors, owners))
    if (isTensor(tensor))
      tiles.define(tensor, tiles.lookup(owner));
}

/// Copies each source to the buffer of its target, as if all at once.
void FunctionLowering::passTiles(Operation *terminator, ValueRange sources,
                                 ValueRange targets) {
  Builder builder(terminator);
  std::vector<std::pair<Tile, Tile>> copies;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (!isTensor(source))
      continue;
    Tile from = tiles.lookup(source);
    Tile to = tiles.lookup(target);
    if (from.base != to.base || !from.isDense())
      copies.emplace_back(from, to);
  }
  auto isRead = [&](const std::pair<Tile, Tile> &copy) {
    return llvm::any_of(copies, [&](const std::pair<Tile, Tile> &other) {
      return other.first.base == copy.second.base;
    });
  };
  while (!copies.empty()) {
    auto next = llvm::find_if_not(copies, isRead);
    if (next == copies.end()) {
      // Each copy would overwrite a source, as in a swap.
      for (auto &[from, to] : copies)
        from = copyToScratch(builder, from);
      continue;
    }
    copyTile(builder, next->first, next->second,
             next->second.getExtents(builder));
    copies.erase(next);
  }
}

void FunctionLowering::lowerFor(scf::ForOp op) {
  Builder builder(op);
  bool hasBuffers = mergeProducts(op, tiles, demands) ||
                    mergeReductions(op, tiles, demands) ||
                    interchangeRecurrence(op, tiles, demands);
  for (auto [init, result] :
       llvm::zip(op.getInitArgsMutable(), op.getResults()))
    if (isTensor(result) && !hasBuffers)
      tiles.define(result, tiles.takeOrCopy(builder, init));
  shareBuffers(op.getRegionIterArgs(), op.getResults());
  lowerRegion(op.getRegion());
  passTiles(op.getBody()->getTerminator(), op.getYieldedValues(),
            op.getResults());
}

void FunctionLowering::lowerWhile(scf::WhileOp op) {
  Builder builder(op);
  for (auto [init, argument] :
       llvm::zip(op.getInitsMutable(), op.getBeforeArguments()))
    if (isTensor(argument))
      tiles.define(argument, tiles.takeOrCopy(builder, init));
  allocateResults(op);
  shareBuffers(op.getAfterArguments(), op.getResults());
  lowerRegion(op.getBefore());
  passTiles(op.getConditionOp(), op.getConditionOp().getArgs(),
            op.getResults());
  lowerRegion(op.getAfter());
  passTiles(op.getYieldOp(), op.getYieldOp().getOperands(),
            op.getBeforeArguments());
}

void FunctionLowering::lowerIf(scf::IfOp op) {
  allocateResults(op);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    lowerRegion(region);
    Operation *yield = region.front().getTerminator();
    passTiles(yield, yield->getOperands(), op.getResults());
  }
}

void FunctionLowering::lowerConstant(arith::ConstantOp op) {
  Builder builder(op);
  Tile tile = Tile::allocate(builder, op.getType());
  int64_t offset = 0;
  for (TypedAttr element :
       cast<DenseElementsAttr>(op.getValue()).getValues<TypedAttr>()) {
    Value address = builder.add(tile.base, builder.index(offset));
    builder.store(builder.constant(element), address);
    offset += getElementBytes(tile.type);
  }
  tiles.define(op, tile);
}

void FunctionLowering::lowerReshape(Operation *op) {
  Builder builder(op);
  Value result = op->getResult(0);
  Tile source = tiles.lookup(op->getOperand(0));
  if (!source.base)
    return tiles.define(result, Tile::uniform(result.getType(), source.other));
  if (!source.isDense())
    source = copyToScratch(builder, source);
  else if (!tiles.canOverwrite(op->getOpOperand(0)))
    tiles.share(source);
  tiles.define(result, Tile::rowMajor(builder, result.getType(), source.base));
}

void FunctionLowering::lowerStore(StoreViewOp op) {
  if (isWrittenByNest(op))
    return;
  Builder builder(op);
  tiles.protectViews(builder, op, op, [](OpOperand &) { return true; });
  writeStoredView(builder, op, [&](const Tile &view) {
    copyTile(builder, tiles.lookup(op.getValue()), view, op.getSizes());
  });
}

void FunctionLowering::lowerInlineAsm(tt::ElementwiseInlineAsmOp op) {
  FailureOr<Tiles> results = lowerAssembly(op, tiles, syntax);
  if (failed(results))
    hasFailed = true;
  else
    defineResults(op, *results);
}

void FunctionLowering::defineResults(Operation *op, const Tiles &results) {
  Builder builder(op);
  for (auto [result, tile] : llvm::zip_equal(op->getResults(), results)) {
    if (isTensor(result))
      tiles.define(result, tile);
    else
      scalarReplacements.emplace_back(result, tile.read(builder, {}));
  }
}

void FunctionLowering::lower(Operation *op) {
  if (isa<scf::SCFDialect>(op->getDialect())) {
    controlFlow.push_back(op);
    TypeSwitch<Operation *>(op)
        .Case([&](scf::ForOp op) { lowerFor(op); })
        .Case([&](scf::WhileOp op) { lowerWhile(op); })
        .Case([&](scf::IfOp op) { lowerIf(op); });
    return;
  }
  if (llvm::none_of(op->getOperands(), isTensor) &&
      llvm::none_of(op->getResults(), isTensor))
    return;

  Builder builder(op);
  replaced.push_back(op);
  TypeSwitch<Operation *>(op)
      .Case([&](tensor::EmptyOp op) {
        Value unread = builder.zero(op.getType().getElementType());
        tiles.define(op, Tile::uniform(op.getType(), unread));
      })
      .Case([&](linalg::FillOp op) {
        tiles.define(op.getResult(0), Tile::uniform(op.getType(0), op.value()));
      })
      .Case([&](tensor::ExtractOp op) {
        scalarReplacements.emplace_back(
            op, tiles.lookup(op.getTensor()).read(builder, op.getIndices()));
      })
      .Case([&](arith::ConstantOp op) { lowerConstant(op); })
      .Case([&](LoadViewOp op) { tiles.defineView(builder, op); })
      .Case([&](StoreViewOp op) { lowerStore(op); })
      .Case([&](linalg::GenericOp op) { lowerGeneric(op, tiles, demands); })
      .Case<linalg::MatmulOp, linalg::BatchMatmulOp>(
          [&](linalg::LinalgOp op) { lowerMatmul(op, tiles, demands); })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](Operation *op) { lowerReshape(op); })
      .Case([&](tt::ScanOp op) { lowerScan(op, tiles, demands); })
      .Case<tt::ReduceOp, tt::HistogramOp>(
          [&](Operation *op) { defineResults(op, lowerCollective(op, tiles)); })
      .Case([&](tt::ElementwiseInlineAsmOp op) { lowerInlineAsm(op); })
      .Default([&](Operation *op) {
        op->emitOpError("on tiles has no lowering for CPUs");
        hasFailed = true;
      });
}

void FunctionLowering::lowerRegion(Region &region) {
  for (Operation &op : region.front())
    if (!hasFailed)
      lower(&op);
}

/// Control flow is left carrying a dummy in place of each tensor, for the
/// canonicalizer to remove.
void FunctionLowering::removeTensors() {
  for (auto [old, replacement] : scalarReplacements)
    old.replaceAllUsesWith(replacement);

  Builder builder(&function.front().front());
  Value dummy = builder.index(0);
  auto retype = [&](ValueRange values) {
    for (Value value : values)
      if (isTensor(value))
        value.setType(dummy.getType());
  };
  for (Operation *op : controlFlow)
    for (OpOperand &operand : op->getOpOperands())
      if (isTensor(operand.get()))
        operand.set(dummy);
  for (Operation *op : llvm::reverse(replaced))
    op->erase();
  for (Operation *op : controlFlow) {
    retype(op->getResults());
    for (Region &region : op->getRegions())
      retype(region.getArguments());
  }
}

LogicalResult FunctionLowering::run() {
  lowerRegion(function.getBody());
  if (hasFailed)
    return failure();
  removeTensors();
  // Assembly on scalars comes last, as a reduction's function may have some.
  function.walk([&](tt::ElementwiseInlineAsmOp op) {
    scalarReplacements.clear();
    lowerInlineAsm(op);
    if (hasFailed)
      return WalkResult::interrupt();
    op->replaceAllUsesWith(llvm::make_second_range(scalarReplacements));
    op.erase();
    return WalkResult::advance();
  });
  return failure(hasFailed);
}

struct ConvertLinalgToLoops
    : impl::ConvertLinalgToLoopsBase<ConvertLinalgToLoops> {
  using Base::Base;

  void runOnOperation() override {
    AssemblySyntax syntax{*scalarConstraints, *vectorConstraints, vectorSetup};
    if (failed(FunctionLowering(getOperation(), syntax).run()))
      signalPassFailure();
  }
};

} // namespace
} // namespace tilewright::cpu
