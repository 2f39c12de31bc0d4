// Follows each product of a dot through the instructions, with the registers
// numbered as in AMD's ISA manuals, and checks that it lands in the right sum.

#include "backends/amdgpu/IR/Dialect.h"
#include "backends/amdgpu/IR/MatrixInstructions.h"
#include "dialects/ttg/IR/Layouts.h"
#include "test/dialects/ttg/IR/RandomLayouts.h"

#include "llvm/IR/Intrinsics.h"

#include <gtest/gtest.h>

#include <random>

using namespace mlir;

namespace tilewright::amdgpu {
namespace {

/// The row of an instruction's result that a register of a lane holds.
unsigned getHardwareRow(const MatrixInstruction &instruction, unsigned reg,
                        unsigned lane) {
  unsigned group = lane / instruction.side;
  if (instruction.isOn(Wmma1))
    return (2 * reg) + group;
  if (instruction.isOn(Wmma2))
    return reg + (8 * group);
  if (instruction.a == MatrixInput::F64)
    return (4 * reg) + group;
  return (reg % 4) + (4 * group) + (8 * (reg / 4));
}

struct DotCase {
  const MatrixInstruction &instruction;
  int64_t rows;
  int64_t columns;
  bool transposed;
  unsigned runLength;
  unsigned kWidth;
};

Attribute makeLayout(MLIRContext *context, const DotCase &dot) {
  const MatrixInstruction &instruction = dot.instruction;
  std::array warps = {2, 2};
  if (instruction.isWmma())
    return WmmaAttr::get(context, instruction.isOn(Wmma1) ? 1 : 2, warps,
                         dot.transposed, dot.runLength);
  auto side = static_cast<int32_t>(instruction.side);
  return MfmaAttr::get(context, 3, warps,
                       {side, side, static_cast<int32_t>(instruction.depth)},
                       dot.transposed, dot.runLength,
                       instruction.a == MatrixInput::F64 ? 64 : 32);
}

void checkDot(MLIRContext *context, const DotCase &dot, uint32_t warp,
              uint32_t lane) {
  const MatrixInstruction &instruction = dot.instruction;
  constexpr int64_t kDepth = 128;
  Attribute layout = makeLayout(context, dot);
  auto makeType = [&](int64_t rows, int64_t columns, Attribute encoding) {
    return RankedTensorType::get({rows, columns}, Float32Type::get(context),
                                 encoding);
  };
  auto a = makeType(dot.rows, kDepth,
                    ttg::DotOperandAttr::get(context, 0, layout, dot.kWidth));
  auto b = makeType(kDepth, dot.columns,
                    ttg::DotOperandAttr::get(context, 1, layout, dot.kWidth));
  auto c = makeType(dot.rows, dot.columns, layout);
  std::array layouts = {ttg::getLinearLayout(a), ttg::getLinearLayout(b),
                        ttg::getLinearLayout(c)};
  auto at = [&](unsigned operand, uint32_t reg, uint32_t owner) {
    return layouts[operand].getCoordinates(
        ttg::getElementAt(layouts[operand], {reg, owner, warp}));
  };
  ASSERT_TRUE(layouts[2].isSurjective());

  unsigned run = instruction.getOperandRun();
  uint32_t reg = lane % instruction.getAccumulatorRun();
  uint32_t row = getHardwareRow(instruction, reg, lane);
  uint32_t column = lane % instruction.side;
  std::map<uint32_t, std::set<int64_t>> summed;
  for (ttg::DotStep step : ttg::getDotSteps(a, b, c, kDepth / instruction.depth,
                                            instruction.getAccumulatorRun())) {
    auto result = at(2, step.accumulator + reg, lane);
    for (unsigned k = 0; k < instruction.depth; ++k) {
      uint32_t group = k / run * instruction.side;
      auto left =
          at(0, step.a + (k % run), group + (dot.transposed ? column : row));
      auto right =
          at(1, step.b + (k % run), group + (dot.transposed ? row : column));
      ASSERT_EQ(left[0], result[0]);
      ASSERT_EQ(right[1], result[1]);
      ASSERT_EQ(left[1], right[0]);
      ASSERT_TRUE(summed[step.accumulator].insert(left[1]).second);
    }
  }
  for (const auto &[accumulator, terms] : summed)
    ASSERT_EQ(std::ssize(terms), kDepth);
}

TEST(MatrixLayouts, EveryProductReachesItsSumOnce) {
  MLIRContext context;
  context.loadDialect<ttg::TritonGPUDialect, AMDGDialect>();
  std::mt19937 random(6);
  for (const MatrixInstruction &instruction : allMatrixInstructions()) {
    SCOPED_TRACE(instruction.intrinsic.str());
    for (int trial = 0; trial < 20; ++trial) {
      DotCase dot = {.instruction = instruction,
                     .rows = int64_t{1} << (random() % 8),
                     .columns = int64_t{instruction.side} << (random() % 3),
                     .transposed = random() % 2 == 0,
                     .runLength = (1U << (random() % 5)) & ~1U,
                     .kWidth = 1U << (random() % 5)};
      if (!dot.transposed)
        std::swap(dot.rows, dot.columns);
      checkDot(&context, dot, random() % 4,
               random() % instruction.getWaveSize());
    }
  }
}

TEST(MatrixInstructions, AreKnownToLLVM) {
  for (const MatrixInstruction &instruction : allMatrixInstructions())
    EXPECT_NE(llvm::Intrinsic::lookupIntrinsicID(
                  ("llvm.amdgcn." + instruction.intrinsic).str()),
              llvm::Intrinsic::not_intrinsic)
        << instruction.intrinsic.str();
}

} // namespace
} // namespace tilewright::amdgpu
