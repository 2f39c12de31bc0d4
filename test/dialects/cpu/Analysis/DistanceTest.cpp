#include "dialects/cpu/Analysis/Distance.h"
#include "dialects/cpu/Analysis/ValueRange.h"
#include "test/dialects/cpu/Analysis/ParsedFunction.h"

#include <gtest/gtest.h>

namespace tilewright::cpu {
namespace {

TEST(Distance, CancelsCommonTermsButNotThroughExtensions) {
  ParsedFunction ir(R"(
    func.func @f(%p: index, %i: index, %narrow: i32) {
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %offset = arith.muli %i, %c4 : index
      %first = arith.addi %p, %offset : index
      %j = arith.addi %i, %c1 : index
      %later = arith.muli %j, %c4 : index
      %second = arith.addi %later, %p : index
      %one = arith.constant 1 : i32
      %next = arith.addi %narrow, %one : i32
      %wide = arith.index_cast %narrow : i32 to index
      %wideNext = arith.index_cast %next : i32 to index
      return
    })");
  EXPECT_EQ(getConstantDistance(ir["%first"], ir["%second"]), 4);
  EXPECT_EQ(getConstantDistance(ir["%second"], ir["%first"]), -4);
  EXPECT_EQ(getConstantDistance(ir["%first"], ir["%later"]), std::nullopt);
  EXPECT_EQ(getConstantDistance(ir["%wide"], ir["%wideNext"]), std::nullopt);
  EXPECT_EQ(
      getConstantDistance(ir["%wide"], ir["%wideNext"], Extensions::Linear), 1);
}

TEST(ValueRange, GivesTheNarrowestExactType) {
  ParsedFunction ir(R"(
    func.func @f(%x: i8, %y: i8) {
      %c128 = arith.constant 128 : i32
      %a = arith.extui %x : i8 to i32
      %b = arith.extui %y : i8 to i32
      %centred = arith.subi %a, %c128 : i32
      %product = arith.muli %a, %b : i32
      %sum = arith.addi %product, %product : i32
      return
    })");
  auto describe = [&](llvm::StringRef name) {
    NarrowType type = getNarrowestType(ir[name]);
    return std::pair(type.bits, type.isSigned);
  };
  EXPECT_EQ(describe("%centred"), std::pair(8U, true));
  EXPECT_EQ(describe("%product"), std::pair(16U, false));
  EXPECT_EQ(describe("%sum"), std::pair(32U, true));
}

} // namespace
} // namespace tilewright::cpu
