#include "dialects/cpu/Analysis/Clamps.h"
#include "test/dialects/cpu/Analysis/ParsedFunction.h"

#include <gtest/gtest.h>

namespace tilewright::cpu {
namespace {

/// Whether `clamp` changes any of the first `count` of `first, first + 1, ...`.
/// Gives nothing if it is not taken for a clamp.
std::optional<bool> clampActs(const char *clamp, int first, int count) {
  std::string text = llvm::formatv(
      R"(func.func @f(%t: tensor<8xf32>, %other: index) {{
           %first = arith.constant {0} : index
           %count = arith.constant {1} : index
           %ten = arith.constant 10 : index
           %true = arith.constant true
           %tile = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>],
               iterator_types = ["parallel"]} outs(%t : tensor<8xf32>) {{
           ^bb0(%out: f32):
             %i = linalg.index 0 : index
             %row = arith.addi %first, %i : index
             %address = {2} : index
             %x = cpu.load %address if %true else %out : f32
             linalg.yield %x : f32
           } -> tensor<8xf32>
           return
         })",
      first, count, clamp);
  ParsedFunction ir(text);
  std::optional<Unclamped> unclamped =
      removeClamps(ir["%tile"].getDefiningOp<mlir::linalg::GenericOp>(),
                   ir["%x"].getDefiningOp<LoadOp>(), ir["%count"]);
  if (!unclamped)
    return std::nullopt;
  EXPECT_EQ(unclamped->address, ir["%row"]);
  EXPECT_NE(isTrue(unclamped->differs), isFalse(unclamped->differs));
  return isTrue(unclamped->differs);
}

TEST(Clamps, ARemainderIsIdleFromZeroToBelowItsDivisor) {
  const char *remainder = "arith.remsi %row, %ten";
  EXPECT_EQ(clampActs(remainder, 4, 6), false);
  EXPECT_EQ(clampActs(remainder, 4, 7), true);
  EXPECT_EQ(clampActs(remainder, -12, 4), true);
  EXPECT_EQ(clampActs(remainder, 16, 0), false);
}

TEST(Clamps, AMinimumIsIdleUpToItsLimit) {
  EXPECT_EQ(clampActs("arith.minsi %row, %ten", 4, 7), false);
  EXPECT_EQ(clampActs("arith.minsi %row, %ten", 4, 8), true);
}

TEST(Clamps, ALimitThatTheDemandDoesNotKnowStays) {
  EXPECT_EQ(clampActs("arith.remsi %row, %other", 0, 4), std::nullopt);
}

} // namespace
} // namespace tilewright::cpu
