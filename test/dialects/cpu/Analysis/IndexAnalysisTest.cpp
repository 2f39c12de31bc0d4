#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "dialects/cpu/Analysis/LaneChoice.h"
#include "test/dialects/cpu/Analysis/ParsedFunction.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <random>

namespace tilewright::cpu {
namespace {

/// A nest over `%i` and `%j` with this body.
ParsedFunction parseNest(const std::string &body) {
  return ParsedFunction(R"(
    func.func @f(%p: index, %n: index, %mask: i1) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c64 = arith.constant 64 : index
      scf.parallel (%i, %j) = (%c0, %c0) to (%c64, %c64) step (%c1, %c1) {)" +
                        body + "}\n return }");
}

mlir::scf::ParallelOp getNest(const ParsedFunction &ir) {
  return mlir::cast<mlir::scf::ParallelOp>(
      ir["%i"].getParentBlock()->getParentOp());
}

TEST(IndexAnalysis, FindsStrides) {
  ParsedFunction ir = parseNest(R"(
    %row = arith.muli %i, %n : index
    %column = arith.muli %c8, %j : index
    %offset = arith.subi %row, %column : index)");
  IndexAnalysis analysis(getNest(ir));
  EXPECT_TRUE(analysis.isAffine(ir["%offset"]));
  EXPECT_EQ(analysis.getConstantStride(ir["%offset"], 1), -8);
  EXPECT_EQ(analysis.getConstantStride(ir["%offset"], 0), std::nullopt);
  EXPECT_EQ(analysis.getOnlyDimension(ir["%row"]), 0U);

  Builder builder(getNest(ir));
  mlir::IRMapping atOrigin;
  EXPECT_EQ(analysis.buildStride(builder, ir["%offset"], 0, atOrigin),
            ir["%n"]);
}

TEST(IndexAnalysis, SeesContiguousRowsOfAGather) {
  ParsedFunction ir = parseNest(R"(
    %row = cpu.load %i if %mask else %c0 : index
    %address = arith.addi %row, %j : index)");
  IndexAnalysis analysis(getNest(ir));
  EXPECT_FALSE(analysis.isAffine(ir["%address"]));
  EXPECT_FALSE(analysis.isLinear(ir["%address"], 0));
  EXPECT_EQ(analysis.getConstantStride(ir["%address"], 1), 1);
}

TEST(IndexAnalysis, TellsLinearFromAffine) {
  ParsedFunction ir = parseNest(R"(
    %product = arith.muli %i, %j : index
    %square = arith.muli %i, %i : index
    %byte = arith.index_cast %j : index to i8)");
  IndexAnalysis analysis(getNest(ir));
  EXPECT_TRUE(analysis.isLinear(ir["%product"], 0));
  EXPECT_FALSE(analysis.isAffine(ir["%product"]));
  EXPECT_FALSE(analysis.isLinear(ir["%square"], 0));
  EXPECT_FALSE(analysis.isLinear(ir["%byte"], 1));
}

TEST(IndexAnalysis, SeesThroughAnExtensionOnlyIfAsked) {
  ParsedFunction ir = parseNest(R"(
    %narrow = arith.index_cast %j : index to i32
    %wide = arith.extsi %narrow : i32 to i64)");
  EXPECT_TRUE(IndexAnalysis(getNest(ir)).isLinear(ir["%narrow"], 1));
  EXPECT_FALSE(IndexAnalysis(getNest(ir)).isLinear(ir["%wide"], 1));
  EXPECT_TRUE(
      IndexAnalysis(getNest(ir), Extensions::Linear).isLinear(ir["%wide"], 1));
}

/// A value of the nest's body, and what it is at each (i, j) of a corner.
struct SampledValue {
  static constexpr int kSide = 5;
  std::string name;
  std::function<int64_t(int64_t i, int64_t j)> at;
};

void checkClaims(IndexAnalysis &analysis, mlir::Value value,
                 const SampledValue &sampled, unsigned dim) {
  auto step = [&](int64_t along, int64_t across) {
    return dim == 0 ? sampled.at(along + 1, across) - sampled.at(along, across)
                    : sampled.at(across, along + 1) - sampled.at(across, along);
  };
  for (int along = 0; along < SampledValue::kSide; ++along) {
    for (int across = 0; across < SampledValue::kSide; ++across) {
      int64_t actual = step(along, across);
      EXPECT_TRUE(analysis.dependsOn(value, dim) || actual == 0);
      EXPECT_TRUE(!analysis.isLinear(value, dim) || actual == step(0, across));
      EXPECT_TRUE(!analysis.isAffine(value) || actual == step(0, 0));
      EXPECT_EQ(analysis.getConstantStride(value, dim).value_or(actual),
                actual);
    }
  }
}

TEST(IndexAnalysis, ClaimsHoldForRandomExpressions) {
  using Operation = int64_t (*)(int64_t, int64_t);
  const std::pair<const char *, Operation> operations[] = {
      {"addi", [](int64_t a, int64_t b) { return a + b; }},
      {"subi", [](int64_t a, int64_t b) { return a - b; }},
      {"muli", [](int64_t a, int64_t b) { return a * b; }},
      {"xori", [](int64_t a, int64_t b) { return a ^ b; }},
      {"minsi", [](int64_t a, int64_t b) { return std::min(a, b); }}};
  std::mt19937 random;
  for (int round = 0; round < 200; ++round) {
    std::vector<SampledValue> values = {
        {"%i", [](int64_t i, int64_t) { return i; }},
        {"%j", [](int64_t, int64_t j) { return j; }},
        {"%n", [](int64_t, int64_t) { return -3; }},
        {"%c8", [](int64_t, int64_t) { return 8; }}};
    std::string body;
    for (int count = 0; count < 4; ++count) {
      auto [mnemonic, apply] = operations[random() % std::size(operations)];
      SampledValue a = values[random() % values.size()];
      SampledValue b = values[random() % values.size()];
      values.push_back(
          {"%v" + std::to_string(count), [=](int64_t i, int64_t j) {
             return apply(a.at(i, j), b.at(i, j));
           }});
      body += llvm::formatv("{0} = arith.{1} {2}, {3} : index\n",
                            values.back().name, mnemonic, a.name, b.name);
    }
    SCOPED_TRACE(body);
    ParsedFunction ir = parseNest(body);
    IndexAnalysis analysis(getNest(ir));
    for (const SampledValue &sampled : values)
      for (unsigned dim : {0, 1})
        checkClaims(analysis, ir[sampled.name], sampled, dim);
  }
}

TEST(LaneChoice, PrefersTheContiguousDimensionUnlessAStoreScatters) {
  const std::string columnMajor = R"(
    %down = arith.muli %i, %c8 : index
    %across = arith.muli %j, %c64 : index
    %address = arith.addi %down, %across : index
    %x = cpu.load %address if %mask else %c0 : index
  )";
  for (auto [target, expected] : {std::pair("%address", 0U), {"%x", 1U}}) {
    ParsedFunction ir = parseNest(columnMajor + "cpu.store %x, " + target +
                                  " if %mask : index");
    IndexAnalysis analysis(getNest(ir));
    EXPECT_EQ(chooseLaneDimension(getNest(ir), analysis,
                                  MachineAttr::lookupOrPlain(ir.get())),
              expected);
  }
}

} // namespace
} // namespace tilewright::cpu
