// A backend for an imagined machine whose matrix unit takes only bf16. It shows
// what such a machine would do to a kernel's results.

#include "core/compile/Plugin.h"
#include "core/compile/driver/IRInput.h"
#include "core/execute/InterpreterDevice.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace tilewright;

namespace {

const Option<unsigned> kMinDepth("min_depth", 16,
                                 "The smallest K that the matrix unit takes",
                                 {.allowed = powersOfTwo(16, 64)});

mlir::LogicalResult narrowDotOperands(Compilation &compilation) {
  unsigned minDepth = compilation.options.get(kMinDepth);
  compilation.getMLIR().walk([&](tt::DotOp dot) {
    if (dot.getA().getType().getShape().back() < minDepth)
      return;
    mlir::OpBuilder builder(dot);
    for (mlir::OpOperand *operand : {&dot.getAMutable(), &dot.getBMutable()}) {
      auto type = mlir::cast<mlir::ShapedType>(operand->get().getType());
      if (type.getElementType().isF32())
        operand->set(mlir::arith::TruncFOp::create(
            builder, dot.getLoc(), type.clone(builder.getBF16Type()),
            operand->get()));
    }
  });
  return mlir::success();
}

class Bf16DotsTarget : public Target {
public:
  llvm::StringRef getName() const override { return "bf16-dots"; }

  std::string getDescription() const override {
    return "Multiplies matrices in bf16";
  }

  OptionTable getOwnOptions() const override { return {kMinDepth}; }

  Stages getStages() const override {
    return {{"narrowed", "mlir", narrowDotOperands}};
  }

  const Device &getDevice() const override { return device; }

private:
  InterpreterDevice device{"an imagined machine"};
};

void registerTargets(TargetRegistry &registry) {
  registry.add(std::make_unique<Bf16DotsTarget>());
}

} // namespace

TILEWRIGHT_BACKEND(registerTargets);
