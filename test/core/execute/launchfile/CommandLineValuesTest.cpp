#include "core/execute/launchfile/CommandLineValues.h"

#include <gtest/gtest.h>

using namespace tilewright;

TEST(CommandLineValues, ReadsASignature) {
  std::vector<Parameter> parameters =
      llvm::cantFail(parseSignature("*bf16:16, u8"));
  ASSERT_EQ(parameters.size(), 2U);
  EXPECT_EQ(parameters[0].type.str(), "*bf16");
  EXPECT_EQ(parameters[0].divisibility, 16U);
  EXPECT_EQ(parameters[1].type.str(), "u8");
  EXPECT_EQ(parameters[1].divisibility, std::nullopt);
  EXPECT_EQ(llvm::toString(parseSignature("*f32").takeError()),
            "unknown type 'f32'; did you mean 'fp32'?");
}

TEST(CommandLineValues, ReadsPointerRanges) {
  std::vector<Parameter> parameters =
      llvm::cantFail(parseSignature("*fp32:16:r32,*i8:r32,*i8"));
  EXPECT_EQ(parameters[0].divisibility, 16U);
  EXPECT_EQ(parameters[0].pointerRange, 32U);
  EXPECT_EQ(parameters[1].divisibility, std::nullopt);
  EXPECT_EQ(parameters[1].pointerRange, 32U);
  EXPECT_EQ(parameters[2].pointerRange, std::nullopt);
  EXPECT_EQ(llvm::toString(parseSignature("i32:r32").takeError()),
            "in the signature's 'i32:r32': only a pointer can have a range");
  for (const char *bad : {"*i8:r16", "*i8:16:16", "*i8:", "*i8:0", "*i8:r"})
    EXPECT_NE(llvm::toString(parseSignature(bad).takeError()), "") << bad;
}

TEST(CommandLineValues, ReadsNumbersAsPythonDoes) {
  EXPECT_EQ(parseConstant("(010, 1_024, +3, (4), (4,), 1.0000001)").str(),
            "(10, 1024, 3, 4, (4), 1.0000001)");
  EXPECT_EQ(splitList("[1, 2],(3, 4),5").size(), 3U);
}

TEST(CommandLineValues, KeepsIntegersAndFloatsApart) {
  EXPECT_EQ(std::get<int64_t>(parseConstant("-1").value), -1);
  EXPECT_EQ(std::get<int64_t>(parseConstant("0x10").value), 16);
  EXPECT_EQ(std::get<double>(parseConstant("-1.0").value), -1);
  EXPECT_EQ(std::get<double>(parseConstant("1.0").value), 1);
  EXPECT_EQ(std::get<uint64_t>(parseConstant("18446744073709551615").value),
            UINT64_MAX);
}

TEST(CommandLineValues, ReadsPythonLiterals) {
  EXPECT_EQ(parseConstant("(1, (True, None), 'a', gelu, tl.int8, -inf)").str(),
            "(1, (True, None), 'a', 'gelu', int8, -inf)");
}
