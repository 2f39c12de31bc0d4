// Emits the computation of one subtile, as a `SubtilePlan` describes it.

#pragma once

#include "dialects/ttg/Transforms/SubtilePlan.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::ttg {

class SubtileEmitter {
public:
  /// Emits into a new loop at the plan's end, whose variable numbers the
  /// subtiles in row-major order. With `inits`, it has no terminator yet.
  explicit SubtileEmitter(const SubtilePlan &plan, mlir::ValueRange inits = {});

  mlir::scf::ForOp getLoop() const { return loop; }
  mlir::ImplicitLocOpBuilder &getBuilder() { return builder; }

  /// Uses `subtile` instead of computing it.
  void provide(mlir::Value value, const AxisMap &map, mlir::Value subtile);

  /// Computes all that the plan demands. `afterEach` sees the operations of the
  /// plan's own block as they pass, so that it can keep effects in order.
  void emitDemands(llvm::function_ref<void(mlir::Operation *)> afterEach = {});

  mlir::Value getSubtile(mlir::Value value, const AxisMap &map);

  /// A tensor that some axis does not split comes up in several iterations.
  /// This is true in the last of them.
  mlir::Value isLastVisit(const AxisMap &map);

  /// A copy of `op` whose results have `resultMap`.
  mlir::Operation *copy(mlir::Operation *op,
                        llvm::ArrayRef<AxisMap> operandMaps,
                        const AxisMap &resultMap);

private:
  using Subtiles = llvm::SmallVector<std::pair<mlir::Value, AxisMap>>;

  mlir::Value getOrigin(int axis, int64_t extent);
  mlir::Value readSlice(mlir::Value value, const AxisMap &map);

  void emit(mlir::Operation *op);
  void emitRange(mlir::Operation *range, const AxisMap &map);
  void emitBody(mlir::Block *from, mlir::Block *to, const Subtiles &results);
  void emitLoop(mlir::scf::ForOp original, const Subtiles &results);
  void emitBranch(mlir::scf::IfOp original, const Subtiles &results);

  const SubtilePlan &plan;
  mlir::scf::ForOp loop;
  mlir::ImplicitLocOpBuilder builder;
  /// The index of this subtile along each axis.
  llvm::SmallVector<mlir::Value> position;
  llvm::DenseMap<mlir::Value,
                 llvm::SmallVector<std::pair<AxisMap, mlir::Value>, 1>>
      subtiles;
};

} // namespace tilewright::ttg
