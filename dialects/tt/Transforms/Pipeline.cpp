#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

void tilewright::tt::addTritonPasses(mlir::OpPassManager &passes,
                                     const TritonPipelineOptions &options) {
  // First, so that no later pass meets a foreign type or a huge tensor.
  passes.addPass(createCheckKernel());
  passes.addPass(createStructureControlFlow());
  passes.addPass(createInlineCalls());
  passes.addPass(
      createExpandBlockAccesses({.keepDescriptors = options.keepDescriptors}));
  // Before anything that reads a loop's bounds, MLIR's own patterns included.
  passes.addPass(createMakeStepsPositive());
  passes.addPass(createExpandMapElementwise());
  if (!options.optimize) {
    passes.addPass(createExpandDerivedOps());
    return;
  }
  passes.addPass(createUnrollLoops());
  // Folding comes first: most poison is dead, or loses a select.
  passes.addPass(createCombine());
  passes.addPass(createExpandDerivedOps());
  passes.addPass(mlir::createLoopInvariantCodeMotionPass());
  passes.addPass(createGuardEndlessLoops());
  passes.addPass(mlir::createCSEPass());
}
