// Checks the layouts against the fragment formulas of the PTX manual.

#include "backends/nvptx/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"
#include "test/dialects/ttg/IR/RandomLayouts.h"

#include <gmock/gmock.h>

namespace tilewright::nvptx {
namespace {

using testing::ElementsAre;
using ttg::LinearLayout;

class MmaLayoutTest : public testing::Test {
protected:
  MmaLayoutTest() {
    context.loadDialect<ttg::TritonGPUDialect, NVGDialect>();
    mma = MmaAttr::get(&context, {2, 2});
  }

  static auto locate(const LinearLayout &layout, uint32_t reg, uint32_t lane) {
    return layout.getCoordinates(
        ttg::getElementAt(layout, {.reg = reg, .lane = lane}));
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  MmaAttr mma;
};

TEST_F(MmaLayoutTest, FragmentsOfM16N8K16) {
  LinearLayout a = mma.getOperandLayout({64, 64}, 0, 2);
  LinearLayout b = mma.getOperandLayout({64, 64}, 1, 2);
  LinearLayout c = mma.getLinearLayout({64, 64});
  for (uint32_t lane = 0; lane < 32; ++lane) {
    int64_t group = lane / 4;
    for (uint32_t reg = 0; reg < 8; ++reg) {
      int64_t pair = (2 * (lane % 4)) + (reg % 2);
      int64_t second = 8 * (reg / 2 % 2);
      EXPECT_THAT(locate(a, reg, lane),
                  ElementsAre(group + second, pair + (8 * (reg / 4))));
      if (reg >= 4)
        continue;
      EXPECT_THAT(locate(b, reg, lane), ElementsAre(pair + second, group));
      EXPECT_THAT(locate(c, reg, lane), ElementsAre(group + second, pair));
    }
  }
}

/// Lanes 8j to 8j + 7 address the rows of matrix j, whose word goes to register
/// j. Lane i receives from row i / 4, or transposed from column i / 4.
TEST_F(MmaLayoutTest, LdmatrixDeliversTheOperand) {
  for (auto [bitWidth, transposes] :
       {std::pair(8U, false), {16U, false}, {32U, false}, {16U, true}}) {
    unsigned perWord = 32 / bitWidth;
    for (unsigned opIdx : {0, 1}) {
      LinearLayout operand = mma.getOperandLayout({64, 64}, opIdx, perWord);
      LinearLayout fetched = mma.getFetchLayout(operand, bitWidth, transposes);
      for (uint32_t lane = 0; lane < 32; ++lane) {
        for (uint32_t reg = 0; reg < operand.getNumRegisters(); ++reg) {
          uint32_t row = lane / 4;
          uint32_t column = (perWord * (lane % 4)) + (reg % perWord);
          if (transposes)
            std::swap(row, column);
          uint32_t matrix = reg / perWord % 4;
          uint32_t instruction = reg - (reg % (4 * perWord));
          EXPECT_EQ(ttg::getElementAt(
                        fetched, {instruction + column, (8 * matrix) + row, 3}),
                    ttg::getElementAt(operand, {reg, lane, 3}));
        }
      }
    }
  }
}

} // namespace
} // namespace tilewright::nvptx
