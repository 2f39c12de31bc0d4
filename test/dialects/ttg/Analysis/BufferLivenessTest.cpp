#include "dialects/ttg/Analysis/BufferLiveness.h"

#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace mlir;

namespace tilewright::ttg {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// A function that starts with three buffers of 8 bytes: %a, %b and %c.
class BufferLivenessTest : public testing::Test {
protected:
  void parse(const Twine &body) {
    context.loadDialect<TritonGPUDialect>();
    StringRef start = R"(
      !tile = tensor<2xf32>
      !buffer = !ttg.memdesc<2xf32, #ttg.shared_linear<{offset = [[1]]}>,
                             #ttg.shared_memory>
      tt.func @f(%x: !tile, %flag: i1, %n: i32) {
        %a = ttg.local_alloc : () -> !buffer
        %b = ttg.local_alloc : () -> !buffer
        %c = ttg.local_alloc : () -> !buffer
    )";
    module = parseSourceString<ModuleOp>((start + body + "\ntt.return }").str(),
                                         &context);
    ASSERT_TRUE(module);
    module->walk([&](LocalAllocOp op) { buffers.push_back(op); });
    module->walk([&](LocalStoreOp op) { lastStore = op; });
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  SmallVector<Operation *> buffers;
  Operation *lastStore = nullptr;
};

TEST_F(BufferLivenessTest, AViewWritesItsOwnAllocation) {
  parse(R"(
    %view = ttg.memdesc_reshape %b : !buffer -> !buffer
    ttg.local_store %x, %view : !tile -> !buffer)");
  BufferAccesses accesses = BufferAliases(*module).getAccesses(lastStore);
  EXPECT_THAT(accesses.reads, IsEmpty());
  EXPECT_THAT(accesses.writes, ElementsAre(buffers[1]));
}

TEST_F(BufferLivenessTest, ARotationReachesEveryBuffer) {
  parse(R"(
    scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b, %r = %c)
        -> (!buffer, !buffer, !buffer) : i32 {
      ttg.local_store %x, %p : !tile -> !buffer
      scf.yield %q, %r, %p : !buffer, !buffer, !buffer
    })");
  EXPECT_THAT(BufferAliases(*module).getAccesses(lastStore).writes,
              testing::UnorderedElementsAreArray(buffers));
}

TEST_F(BufferLivenessTest, BothBranchesCountWhateverTheCondition) {
  parse(R"(
    %true = arith.constant true
    %either = scf.if %true -> !buffer {
      scf.yield %a : !buffer
    } else {
      scf.yield %c : !buffer
    }
    ttg.local_store %x, %either : !tile -> !buffer)");
  EXPECT_THAT(BufferAliases(*module).getAccesses(lastStore).writes,
              UnorderedElementsAre(buffers[0], buffers[2]));
}

TEST_F(BufferLivenessTest, AnEmptyBufferStartsAtItsFirstUse) {
  parse(R"(
    ttg.local_store %x, %a : !tile -> !buffer
    ttg.local_store %x, %b : !tile -> !buffer)");
  EXPECT_EQ(BufferLiveness(*module).getPeakBytes(), 8);
}

TEST_F(BufferLivenessTest, AnAliasKeepsItsBuffersLive) {
  parse(R"(
    %either = arith.select %flag, %a, %b : !buffer
    ttg.local_store %x, %c : !tile -> !buffer
    ttg.local_store %x, %either : !tile -> !buffer)");
  EXPECT_EQ(BufferLiveness(*module).getPeakBytes(), 24);
}

} // namespace
} // namespace tilewright::ttg
