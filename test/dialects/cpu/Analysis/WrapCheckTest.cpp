#include "dialects/cpu/Analysis/WrapCheck.h"

#include "dialects/cpu/Analysis/ValueRange.h"
#include "test/dialects/cpu/Analysis/ParsedFunction.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

namespace tilewright::cpu {
namespace {

TEST(ValueRange, FollowsLowBitsAndBoundsThroughALoop) {
  ParsedFunction ir(R"(
    func.func @f(%x: i32) {
      %c3 = arith.constant 3 : i32
      %c8 = arith.constant 8 : i32
      %c64 = arith.constant 64 : i32
      %block = arith.muli %x, %c64 : i32
      %wide = arith.extsi %block : i32 to i64
      %rest = arith.remsi %x, %c8 : i32
      %low = arith.andi %x, %c3 : i32
      %unguarded = arith.remsi %c3, %x : i32
      %last = scf.for %i = %c3 to %c64 step %c8 iter_args(%carried = %block) -> i32 : i32 {
        %next = arith.addi %carried, %c8 : i32
        scf.yield %next : i32
      }
      return
    })");
  auto getBounds = [&](llvm::StringRef name) {
    llvm::ConstantRange range = getValueRange(ir[name], /*isSigned=*/true);
    return std::pair(range.getSignedMin().getSExtValue(),
                     range.getSignedMax().getSExtValue());
  };
  using Bounds = std::pair<int64_t, int64_t>;
  EXPECT_EQ(getBounds("%block"), Bounds(INT32_MIN, INT32_MAX - 63));
  EXPECT_EQ(getBounds("%carried"), Bounds(INT32_MIN, INT32_MAX - 7));
  EXPECT_EQ(getBounds("%i"), Bounds(3, 63));
  EXPECT_EQ(getBounds("%rest"), Bounds(-7, 7));
  EXPECT_EQ(getBounds("%low"), Bounds(0, 3));
  EXPECT_EQ(getBounds("%unguarded"), Bounds(INT32_MIN, INT32_MAX));
  EXPECT_EQ(getBounds("%wide").first, INT32_MIN);
}

constexpr int64_t kCheckedRows = 4;
constexpr int64_t kCheckedColumns = 8;

/// The check for `first + row * stride + column`, which folds to a constant.
mlir::Value buildConstantCheck(const ParsedFunction &ir) {
  mlir::Operation *nest = ir["%row"].getParentBlock()->getParentOp();
  IndexAnalysis analysis(nest, Extensions::Linear);
  Builder builder(nest);
  mlir::IRMapping atOrigin;
  return WrapCheck(builder, analysis,
                   builder.indices({kCheckedRows, kCheckedColumns}), atOrigin)
      .buildForExtensions(ir["%wide"]);
}

TEST(WrapCheck, FindsExactlyTheTilesThatWrap) {
  constexpr const char *kNest = R"(
    func.func @f(%n: index) {{
      %first = arith.constant {0} : i32
      %stride = arith.constant {1} : i32
      scf.parallel (%row, %column) = (%n, %n) to (%n, %n) step (%n, %n) {{
        %i = arith.index_cast %row : index to i32
        %j = arith.index_cast %column : index to i32
        %down = arith.muli %i, %stride : i32
        %start = arith.addi %first, %down : i32
        %offset = arith.addi %start, %j : i32
        %wide = arith.{2} %offset : i32 to i64
      }
      return
    })";
  for (bool isSigned : {true, false}) {
    int64_t least = isSigned ? INT32_MIN : 0;
    int64_t most = isSigned ? INT32_MAX : UINT32_MAX;
    for (int64_t first : {least, least + 29, least + 30, most - 37, most - 36,
                          most - 7, most - 6}) {
      for (int64_t stride : {0, 10, -10, 1 << 30, INT32_MAX, INT32_MIN}) {
        int64_t reach = stride * (kCheckedRows - 1);
        bool wraps =
            first + std::min<int64_t>(reach, 0) < least ||
            first + std::max<int64_t>(reach, 0) + kCheckedColumns - 1 > most;
        ParsedFunction ir(
            llvm::formatv(kNest, first, stride, isSigned ? "extsi" : "extui")
                .str());
        mlir::Value check = buildConstantCheck(ir);
        EXPECT_TRUE(wraps ? isTrue(check) : isFalse(check))
            << first << " by " << stride;
      }
    }
  }
}

} // namespace
} // namespace tilewright::cpu
