#include "core/compile/Stage.h"

#include "core/support/ShortageError.h"

namespace tilewright {

void printArtifact(const Artifact &artifact, llvm::raw_ostream &os,
                   bool withLocations) {
  auto printMLIR = [&](const MLIRModule &module) {
    mlir::OpPrintingFlags flags;
    flags.enableDebugInfo(withLocations);
    module.get()->print(os, flags);
    os << '\n';
  };
  std::visit(llvm::makeVisitor(
                 printMLIR, [&](const LLVMModule &ir) { os << *ir.module; },
                 [&](const Assembly &assembly) { os << assembly.text; },
                 [&](const Binary &binary) { os << binary.bytes; }),
             artifact);
}

mlir::LogicalResult Compilation::report(llvm::Error error) const {
  if (!error)
    return mlir::success();
  llvm::handleAllErrors(
      std::move(error),
      [&](const ShortageError &tooLarge) {
        emitShortage(kernelLocation, tooLarge.getShortage())
            << tooLarge.message();
      },
      [&](const llvm::ErrorInfoBase &other) {
        mlir::emitError(kernelLocation) << other.message();
      });
  return mlir::failure();
}

Stage makePassStage(std::string name, PipelineBuilder addPasses) {
  return {.name = std::move(name),
          .extension = "mlir",
          .addPasses = std::move(addPasses)};
}

} // namespace tilewright
