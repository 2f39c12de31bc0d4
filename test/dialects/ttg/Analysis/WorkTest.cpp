#include "dialects/ttg/Analysis/Resources.h"

#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace tilewright::ttg {
namespace {

/// A lane holds four elements of `%x`.
double getWorkOf(const Twine &body) {
  MLIRContext context;
  context.loadDialect<tt::TTDialect, TritonGPUDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>((R"(
    !row = tensor<256xf32, #ttg.blocked<{sizePerThread = [4],
        threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>>
    tt.func @f(%x: !row, %n: i32, %s: f32) {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c5 = arith.constant 5 : i32
      )" + body + "\ntt.return }")
                                                                 .str(),
                                                             &context);
  return module ? estimateWork(*module) : -1;
}

constexpr StringLiteral kSquare = "%y = arith.mulf %x, %x : !row\n";

TEST(WorkTest, CountsTheElementsOfOneLane) { EXPECT_EQ(getWorkOf(kSquare), 4); }

TEST(WorkTest, LeavesOutWhatAllElementsShare) {
  EXPECT_EQ(getWorkOf("%x2 = tt.splat %s : f32 -> !row\n"
                      "%y = arith.mulf %x2, %x2 : !row"),
            0);
}

TEST(WorkTest, MultipliesTheTripsOfNestedLoops) {
  EXPECT_EQ(getWorkOf("scf.for %i = %c0 to %c5 step %c1 : i32 {\n"
                      "scf.for %j = %c1 to %c5 step %c1 : i32 {\n" +
                      kSquare + "}}"),
            5 * 4 * 4);
}

TEST(WorkTest, AssumesThatAnUnknownLoopRepeats) {
  EXPECT_GT(
      getWorkOf("scf.for %i = %c0 to %n step %c1 : i32 {\n" + kSquare + "}"),
      2 * 4);
}

} // namespace
} // namespace tilewright::ttg
