#include "dialects/tt/IR/ScalarTypes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APFloat.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tilewright {
namespace {

double decodeWithLLVM(uint64_t bits, ScalarType type) {
  llvm::APInt pattern(getBitWidth(type), bits);
  if (isFloat(type))
    return llvm::APFloat(*getFloatSemantics(type), pattern).convertToDouble();
  return pattern.roundToDouble(isSignedInteger(type));
}

TEST(ScalarTypeTest, EachRowIsFoundByItsTypeAndByItsName) {
  for (const ScalarTypeInfo &info : getScalarTypes()) {
    EXPECT_EQ(&getInfo(info.type), &info);
    EXPECT_EQ(findScalarType(info.name), info.type);
  }
  EXPECT_EQ(findScalarType("fp8e4b15"), std::nullopt);
}

TEST(ScalarTypeTest, AgreesWithTheTypesOfTheIR) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  for (const ScalarTypeInfo &info : getScalarTypes()) {
    mlir::Type type = getIRType(info.type, &context);
    EXPECT_EQ(type.getIntOrFloatBitWidth(), info.bits);
    auto real = mlir::dyn_cast<mlir::FloatType>(type);
    EXPECT_EQ(real ? &real.getFloatSemantics() : nullptr,
              getFloatSemantics(info.type));
    EXPECT_EQ(findScalarType(type) == info.type, !info.name.starts_with('u'));
  }
}

TEST(ScalarTypeTest, DecodesElementsAsLLVMDoes) {
  std::mt19937_64 random;
  for (const ScalarTypeInfo &info : getScalarTypes()) {
    for (uint64_t index = 0; index < 1U << std::min(info.bits, 16U); ++index) {
      uint64_t bits = info.bits <= 16 ? index : random() >> (64 - info.bits);
      double got = decodeElement(bits, info.type);
      double want = decodeWithLLVM(bits, info.type);
      ASSERT_TRUE(got == want || (std::isnan(got) && std::isnan(want)))
          << info.name << ' ' << bits;
    }
  }
}

} // namespace
} // namespace tilewright
