#include "core/compile/driver/Compiler.h"
#include "core/execute/InterpreterDevice.h"
#include "dialects/tt/IR/Dialect.h"

#include <gtest/gtest.h>

using namespace tilewright;

namespace {

struct DescriptorTarget : Target {
  explicit DescriptorTarget(bool keeps) : keeps(keeps) {}

  llvm::StringRef getName() const override { return "descriptors"; }
  std::string getDescription() const override { return ""; }
  Stages getStages() const override { return {}; }
  const Device &getDevice() const override { return device; }
  bool keepsDescriptors() const override { return keeps; }

  bool keeps;
  InterpreterDevice device{"the interpreter"};
};

/// The descriptor operations that `ttir` leaves of a loop with two accesses.
std::vector<std::string> listDescriptorOps(const Target &target) {
  constexpr llvm::StringLiteral kSource = R"(
import triton
import triton.language as tl

@triton.jit
def shift(p):
    window = tl.make_tensor_descriptor(p, [64], [1], [8])
    for i in range(0, 64, 8):
        window.store([i], window.load([i + 8]))
)";
  CompileRequest request;
  request.source = llvm::MemoryBufferRef(kSource, "shift.py");
  request.specialization.parameters = {{"p", {ScalarType::I32, true}}};
  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  mlir::FailureOr<CompiledKernel> kernel = compile(*context, target, request);
  if (failed(kernel))
    return {"no kernel"};
  std::vector<std::string> found;
  std::get<MLIRModule>(kernel->artifact)->walk([&](mlir::Operation *op) {
    llvm::StringRef name = op->getName().stripDialect();
    bool isInLoop = mlir::isa_and_present<mlir::scf::ForOp>(op->getParentOp());
    if (name.contains("descriptor"))
      found.push_back(name.str() + (isInLoop ? " in the loop" : ""));
  });
  return found;
}

TEST(DescriptorTest, TtirExpandsThemByDefault) {
  EXPECT_TRUE(listDescriptorOps(DescriptorTarget(/*keeps=*/false)).empty());
}

TEST(DescriptorTest, ATargetThatKeepsThemGetsOneOutsideTheLoop) {
  EXPECT_EQ(listDescriptorOps(DescriptorTarget(/*keeps=*/true)),
            (std::vector<std::string>{"make_tensor_descriptor",
                                      "descriptor_load in the loop",
                                      "descriptor_store in the loop"}));
}

} // namespace
