#pragma once

#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// The variables that a run-time loop passes from one iteration to the next.
///
/// Every tensor in a variable that the loop may assign is taken to be carried,
/// and canonicalization drops those that never change. So the body is normally
/// built once, however deep loops nest:
///
///   CarriedValues carried(interpreter, loop);
///   do {
///     carried.enter(region);
///     ... build the body in `region` ...
///   } while (!carried.yield(values));
///   ... create the loop from carried.getInitialValues() ...
///   carried.leave(results);
class CarriedValues {
public:
  CarriedValues(Interpreter &interpreter, const Node &loop);

  /// Binds the variables to new arguments of the block of `region`.
  void enter(mlir::Region &region);

  /// The tensors that the variables hold now. Returns false if the body must be
  /// built again, since it has changed a constant or a type. The variable is
  /// then a tensor, or unavailable, from the start. True after an error.
  bool yield(llvm::SmallVectorImpl<mlir::Value> &values);

  llvm::SmallVector<mlir::Value> getInitialValues();

  /// Binds the variables to the results of the loop.
  void leave(mlir::ValueRange results);

private:
  struct Variable {
    StringRef name;
    /// Before the loop; null if it is not bound there.
    Object *initial;
    /// At the start of an iteration.
    Object *entered = nullptr;
  };

  bool yieldVariable(Variable &variable,
                     llvm::SmallVectorImpl<mlir::Value> &values);
  void widen(Variable &variable, Object *last);

  Interpreter &interpreter;
  mlir::OpBuilder::InsertPoint beforeLoop;
  llvm::SmallVector<Variable> variables;
};

} // namespace tilewright::frontend
