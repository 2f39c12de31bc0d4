#include "core/evaluate/compare/bounds/ErrorBounds.h"

#include "core/evaluate/compare/bounds/NumberFormat.h"

#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

#include <cstring>

using namespace tilewright;
using testing::AllOf;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

/// Runs `body`, which makes %result out of %x, with the value 1 + 2^-20, and
/// %three.
static ResultBounds boundScalarCode(const std::string &body,
                                    bool coversTargets = true) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<tt::TTDialect>();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "tt.func public @k(%out: !tt.ptr<f32>) {\n"
      "%x = tt.load %out : !tt.ptr<f32>\n"
      "%three = arith.constant 3.0 : f32\n" +
          body + "\ntt.store %out, %result : !tt.ptr<f32>\ntt.return\n}",
      &context);
  float x = 1 + 0x1p-20F;
  KernelCall call{
      .buffers = {{.element = ScalarType::Fp32,
                   .bytes = std::vector<uint8_t>(sizeof x)}},
      .arguments = {{.element = ScalarType::Fp32, .isPointer = true}}};
  std::memcpy(call.buffers[0].bytes.data(), &x, sizeof x);
  return llvm::cantFail(interpretWithBounds(
      *module->getOps<tt::FuncOp>().begin(), call, {coversTargets}));
}

static double getScalarRadius(const std::string &body,
                              bool coversTargets = true) {
  return boundScalarCode(body, coversTargets).buffers[0].getRadius(0);
}

TEST(ErrorBounds, ExactOperationsHaveNoTolerance) {
  EXPECT_EQ(getScalarRadius("%result = arith.mulf %x, %three : f32"), 0);
  EXPECT_EQ(getScalarRadius("%result = arith.divf %x, %x : f32"), 0);
}

TEST(ErrorBounds, AProductMayStayUnroundedInASum) {
  EXPECT_EQ(getScalarRadius("%result = arith.mulf %x, %x : f32"), 0x1p-40);
}

TEST(ErrorBounds, OnlyTargetsApproximate) {
  std::string body = "%result = math.exp %x : f32";
  EXPECT_THAT(getScalarRadius(body), AllOf(Gt(6 * 0x1p-22), Lt(1e-5)));
  EXPECT_THAT(getScalarRadius(body, /*coversTargets=*/false),
              AllOf(Gt(0), Lt(0x1p-21)));
}

TEST(ErrorBounds, AStepCountsOnlyNearItsEdge) {
  std::string third = "%third = arith.divf %x, %three : f32\n";
  EXPECT_EQ(getScalarRadius(third + "%result = math.floor %third : f32"), 0);
  EXPECT_EQ(getScalarRadius(third + R"(%back = arith.mulf %third, %three : f32
                                       %zero = arith.subf %back, %x : f32
                                       %result = math.floor %zero : f32)"),
            1);
}

TEST(ErrorBounds, RadiiFollowLoopsAndRearrangements) {
  EXPECT_THAT(getScalarRadius(R"(
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c4 = arith.constant 4 : i32
      %square = arith.mulf %x, %x : f32
      %tile = tt.splat %square : f32 -> tensor<1xf32>
      %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %tile) -> (tensor<1xf32>) : i32 {
        %twice = arith.addf %a, %a : tensor<1xf32>
        scf.yield %twice : tensor<1xf32>
      }
      %result = tt.unsplat %sum : tensor<1xf32>)"),
              16 * 0x1p-40);
}

TEST(ErrorBounds, ABranchOnANearTieRaisesDoubt) {
  EXPECT_THAT(boundScalarCode(R"(
      %third = arith.divf %x, %three : f32
      %back = arith.mulf %third, %three : f32
      %same = arith.cmpf oeq, %back, %x : f32
      %result = scf.if %same -> f32 { scf.yield %x : f32 } else { scf.yield %three : f32 })")
                  .doubt,
              HasSubstr("rounding decides the branch"));
}

TEST(NumberFormat, IntegersWrapAndFloatsKeepTheirRadiusAsBits) {
  EXPECT_EQ(NumberFormat(ScalarType::U8).getDistance(127, 128), 1);
  EXPECT_EQ(
      NumberFormat(ScalarType::I64).getDistance(1ULL << 62, (1ULL << 62) + 1),
      1);
  EXPECT_THAT(
      NumberFormat(ScalarType::Fp32)
          .reinterpret(0x3FC00000, 0x1p-20, NumberFormat(ScalarType::I32)),
      AllOf(Gt(7), Lt(10)));
}
