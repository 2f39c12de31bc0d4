#include "dialects/ttg/Transforms/Schedule.h"

#include "core/interpreter/Interpreter.h"
#include "dialects/ttg/Transforms/StageBuilder.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace mlir;

namespace tilewright::ttg {
namespace {

using testing::HasSubstr;

/// A loop that reads `%n` digits, and joins them into one number.
class ScheduleTest : public testing::Test {
protected:
  ScheduleTest() {
    context.loadDialect<tt::TTDialect>();
    parse();
  }

  void parse() {
    module = parseSourceString<ModuleOp>(R"(
      tt.func public @f(%digits: !tt.ptr<i32>, %out: !tt.ptr<i32>, %n: i32) {
        %c0 = arith.constant 0 : i32
        %c1 = arith.constant 1 : i32
        %c10 = arith.constant 10 : i32
        %end:2 = scf.for %i = %c0 to %n step %c1
            iter_args(%at = %digits, %number = %c0) -> (!tt.ptr<i32>, i32) : i32 {
          %digit = tt.load %at : !tt.ptr<i32>
          %next = tt.addptr %at, %c1 : !tt.ptr<i32>, i32
          %shifted = arith.muli %number, %c10 : i32
          %joined = arith.addi %shifted, %digit : i32
          scf.yield %next, %joined : !tt.ptr<i32>, i32
        }
        tt.store %out, %end#1 : !tt.ptr<i32>
        tt.return
      })",
                                         &context);
    kernel = *module->getOps<tt::FuncOp>().begin();
    loop = *kernel.getOps<scf::ForOp>().begin();
    load = cast<tt::LoadOp>(loop.getBody()->front());
  }

  /// The interpreter refuses a load past the last of the `trips` digits.
  int32_t run(int32_t trips) {
    std::array digits = {1, 2, 3, 4, 5, 6, 7};
    int32_t number = -1;
    auto getBuffer = [](int32_t *data, size_t count) {
      return BufferRef{.bytes = {reinterpret_cast<uint8_t *>(data),
                                 count * sizeof(int32_t)}};
    };
    Launch launch{
        .buffers = {getBuffer(digits.data(), trips), getBuffer(&number, 1)}};
    launch.addPointer(0);
    launch.addPointer(1);
    launch.slots.push_back(trips);
    EXPECT_EQ(toString(interpret(kernel, launch).takeError()), "");
    return number;
  }

  void expectExactTrips(const Schedule &schedule) {
    ASSERT_TRUE(succeeded(expandSchedule(schedule)));
    ASSERT_TRUE(succeeded(verify(*module)));
    int32_t expected = 0;
    for (int32_t trips = 0; trips <= 7; ++trips) {
      expected = (10 * expected) + trips;
      EXPECT_EQ(run(trips), expected);
    }
  }

  std::string getError(const Schedule &schedule) {
    std::string text;
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &error) { text = error.str(); });
    EXPECT_TRUE(failed(expandSchedule(schedule)));
    return text;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  tt::FuncOp kernel;
  scf::ForOp loop;
  tt::LoadOp load;
};

TEST_F(ScheduleTest, EveryShapeMakesExactlyTheLoopsTrips) {
  for (Predication predication : {Predication::Masks, Predication::Branch}) {
    for (unsigned stages : {1, 2, 3, 4}) {
      for (unsigned unroll : {1, 2, 3}) {
        for (unsigned epilogue = 0; epilogue < stages; ++epilogue) {
          SCOPED_TRACE(testing::PrintToString(std::tuple(
              static_cast<int>(predication), stages, unroll, epilogue)));
          parse();
          Schedule schedule(loop, {stages, unroll, epilogue});
          schedule.place(load, {0, predication});
          schedule.place(load->getNextNode(), {.stage = 0});
          expectExactTrips(schedule);
        }
      }
    }
  }
}

TEST_F(ScheduleTest, ThePrologueHasALoadForEachEarlierStage) {
  Schedule schedule(loop, {.numStages = 3});
  schedule.place(load, {.stage = 0});
  schedule.place(load->getNextNode(), {.stage = 0});
  ASSERT_TRUE(succeeded(expandSchedule(schedule)));
  EXPECT_EQ(llvm::range_size(kernel.getOps<tt::LoadOp>()), 2U);
}

TEST_F(ScheduleTest, AnEarlyStageAdvancesItsOwnPointer) {
  Schedule schedule(loop, {.numStages = 3});
  StageBuilder early(schedule, {.stage = 0});
  IRMapping clones;
  early.cloneSlice(load.getResult(), clones);
  early.cloneUpdates();
  load.replaceAllUsesWith(clones.lookup(load.getResult()));
  load.erase();
  expectExactTrips(schedule);
}

TEST_F(ScheduleTest, AnOperandMustBeReady) {
  Schedule schedule(loop, {.numStages = 3});
  schedule.place(load, {.stage = 0});
  EXPECT_THAT(getError(schedule), HasSubstr("before one of its operands"));
}

TEST_F(ScheduleTest, AnInnerLoopCannotBeMasked) {
  Schedule schedule(loop, {.numStages = 2});
  StageBuilder early(schedule, {.stage = 0});
  scf::ForOp::create(early, loop.getLoc(), loop.getLowerBound(),
                     loop.getUpperBound(), loop.getStep());
  EXPECT_THAT(getError(schedule), HasSubstr("needs a branch"));
}

} // namespace
} // namespace tilewright::ttg
