#include "core/support/Options.h"

#include <gmock/gmock.h>

using namespace tilewright;

namespace {

const Option<unsigned> kUnroll("unroll_by", 2, "",
                               {.allowed = powersOfTwo(1, 8)});
const Option<bool> kFast("fast", false, "");
const Option<std::string> kModel("model", "", "",
                                 {.subject = OptionSubject::Machine});
const Option<unsigned> kCores("cores", 1, "",
                              {.allowed = between(1, 64),
                               .phase = OptionPhase::Run});
const OptionTable kTestOptions = {kUnroll, kFast, kModel, kCores};

std::string findOptionMistake(llvm::StringRef text) {
  OptionValues values;
  return llvm::toString(kTestOptions.parse(values, text));
}

} // namespace

TEST(Options, HaveTheirDefaultsUntilSet) {
  OptionValues values;
  EXPECT_EQ(values.get(kUnroll), 2U);
  llvm::cantFail(kTestOptions.set(values, "unroll_by", {8.0}));
  EXPECT_EQ(values.get(kUnroll), 8U);
  values.reset(kUnroll);
  EXPECT_EQ(values.get(kUnroll), 2U);
}

TEST(Options, ParseWhatTheyPrint) {
  EXPECT_EQ(kTestOptions.print({}), "unroll-by=2 fast=false model= cores=1");

  OptionValues values;
  values.set(kFast, true);
  values.set(kModel, R"(big "one" cores=2)");
  OptionValues parsed;
  llvm::cantFail(kTestOptions.parse(parsed, kTestOptions.print(values)));
  EXPECT_TRUE(parsed.get(kFast));
  EXPECT_EQ(parsed.get(kModel), values.get(kModel));
  EXPECT_EQ(parsed.get(kCores), 1U);
}

TEST(Options, SayWhatIsWrong) {
  EXPECT_EQ(findOptionMistake("unroll_by=4 model=64"), "");
  EXPECT_EQ(findOptionMistake("unrol-by=4"),
            "unknown option 'unrol_by'; did you mean 'unroll_by'?");
  EXPECT_EQ(findOptionMistake("unroll-by=3"),
            "unroll_by must be 1, 2, 4 or 8, but is 3");
  EXPECT_EQ(findOptionMistake("cores=0"),
            "cores must be from 1 to 64, but is 0");
  EXPECT_EQ(findOptionMistake("cores=1.5"),
            "cores must be from 1 to 64, but is 1.5");
  EXPECT_EQ(findOptionMistake("cores="),
            "cores must be from 1 to 64, but is ''");
  EXPECT_EQ(findOptionMistake("fast=yes"),
            "fast must be true or false, but is 'yes'");
}

TEST(Options, AreSelectedByPhaseAndSubject) {
  EXPECT_EQ(kTestOptions.select(OptionPhase::Run).print({}), "cores=1");
  EXPECT_EQ(kTestOptions.selectKernelOptions().print({}),
            "unroll-by=2 fast=false");
}

TEST(Options, KeepTheFirstDeclarationOfAName) {
  OptionTable table = {Option<unsigned>("cores", 7, "")};
  table.append({kCores, kFast});
  EXPECT_EQ(table.print({}), "cores=7 fast=false");
}
