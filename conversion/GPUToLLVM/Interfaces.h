// How the emitter finds the lowering of an operation, built-in or a vendor's.

#pragma once

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/OpDefinition.h"

namespace tilewright::simt {
class KernelEmitter;
} // namespace tilewright::simt

#include "conversion/GPUToLLVM/Interfaces.h.inc"

namespace tilewright::simt {

template <typename Op>
struct EmitModel : EmitOpInterface::ExternalModel<EmitModel<Op>, Op> {
  void emitLLVM(mlir::Operation *op, KernelEmitter &emitter) const {
    emit(emitter, mlir::cast<Op>(op));
  }
};

/// Gives `Ops` the interface without making their dialect depend on LLVM IR.
/// Each needs a `void emit(KernelEmitter &, Op)`, in its namespace or this one.
template <typename Dialect, typename... Ops>
void attachEmitters(mlir::DialectRegistry &registry) {
  registry.addExtension(+[](mlir::MLIRContext *context, Dialect *) {
    (Ops::template attachInterface<EmitModel<Ops>>(*context), ...);
  });
}

/// Gives the built-in operations their emitters and their scratch needs.
void registerOperationModels(mlir::DialectRegistry &registry);

} // namespace tilewright::simt
