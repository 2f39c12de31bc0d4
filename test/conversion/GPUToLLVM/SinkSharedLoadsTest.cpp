#include "conversion/GPUToLLVM/SinkSharedLoads.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

namespace tilewright::simt {
namespace {

TEST(WaitingInstructionsTest, PlacesThePredecessorAndThenTheOperands) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module =
      llvm::parseAssemblyString(R"(
    define void @f(ptr %p) {
      %a = getelementptr i32, ptr %p, i32 1
      %b = getelementptr i32, ptr %p, i32 2
      %c = load i32, ptr %p
      %d = load i32, ptr %b
      ret void
    })",
                                error, context);
  llvm::BasicBlock &block = module->begin()->front();
  auto original = llvm::to_vector(llvm::make_pointer_range(block));

  WaitingInstructions waiting;
  waiting.add(*original[0]);
  waiting.add(*original[1]);
  waiting.add(*original[2]);
  waiting.add(*original[3], /*predecessor=*/original[2]);
  waiting.place(original[3], block.back());
  waiting.placeAll(block.back());

  std::string names;
  for (const llvm::Instruction &instruction : block)
    names += instruction.getName();
  EXPECT_EQ(names, "cbda");
}

} // namespace
} // namespace tilewright::simt
