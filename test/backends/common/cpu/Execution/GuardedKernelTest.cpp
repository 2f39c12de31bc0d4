// Runs one small kernel, written in LLVM IR, through both CPU runners.

#include "backends/common/cpu/Options.h"
#include "backends/host/Device.h"
#include "backends/riscv/Device.h"
#include "core/compile/codegen/CodeGen.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <gmock/gmock.h>

namespace tilewright {
namespace {

using testing::HasSubstr;

/// out[id + shift] = id; program 2 prints, and program 50 fails an assertion.
constexpr llvm::StringLiteral kShiftKernel = R"(
@twKernel_shift = constant {i32, i32, i64, ptr} {i32 1, i32 2, i64 64, ptr @entry}
@format = private constant [8 x i8] c"at %3d!\00"
@message = private constant [8 x i8] c"too far\00"
@file = private constant [5 x i8] c"k.py\00"
declare void @twPrint(ptr, ptr, i32, ...)
declare void @twAssertFail(ptr, ptr, ptr, i32, i32)

define internal void @entry(ptr %arguments, ptr %scratch, ptr %program) {
  %out = load ptr, ptr %arguments
  %second = getelementptr i64, ptr %arguments, i64 1
  %shift = load i32, ptr %second
  %id = load i32, ptr %program
  %index = add i32 %id, %shift
  %place = getelementptr i32, ptr %out, i32 %index
  store i32 %id, ptr %scratch
  store i32 %id, ptr %place
  switch i32 %id, label %end [i32 2, label %print  i32 50, label %fail]
print:
  call void (ptr, ptr, i32, ...) @twPrint(ptr %program, ptr @format, i32 1, i64 -7)
  ret void
fail:
  call void @twAssertFail(ptr %program, ptr @message, ptr @file, i32 4, i32 9)
  unreachable
end:
  ret void
})";

class GuardedRun : public testing::TestWithParam<bool> {
protected:
  static std::string compileShiftKernel(bool isRiscv) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    MachineDescription description = {.triple = llvm::sys::getProcessTriple()};
    if (isRiscv)
      description = {.triple = "riscv64-linux-gnu",
                     .features = "+m,+a,+f,+d,+c"};
    auto machine = llvm::cantFail(createTargetMachine(description));

    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    auto module = llvm::parseAssemblyString(kShiftKernel, problem, context);
    module->setTargetTriple(machine->getTargetTriple());
    module->setDataLayout(machine->createDataLayout());
    llvm::SmallString<0> object;
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr,
                                 llvm::CodeGenFileType::ObjectFile);
    passes.run(*module);
    return object.str().str();
  }

  /// Runs on a buffer of 61 elements, and returns the error's text.
  std::string run(uint32_t programs, int32_t shift, unsigned threads = 1) {
    call = {.kernel = "shift", .grid = {programs, 1, 1}};
    for (const char *name : {"unused", "out"})
      call.buffers.push_back({.name = name,
                              .element = ScalarType::I32,
                              .bytes = std::vector<uint8_t>(244)});
    call.arguments = {{.isPointer = true, .buffer = 1},
                      {.bits = static_cast<uint32_t>(shift)}};
    if (!kernel)
      kernel = load(makeExecutable(object, call));
    Launch launch = makeLaunch(call);
    launch.print = [&](std::string_view lines) { printed += lines; };
    RunOptions options;
    options.values.set(kThreads, threads);
    return toString(kernel->launch(launch, options).takeError());
  }

  static std::unique_ptr<LoadedKernel> load(const Executable &executable) {
    return llvm::cantFail(
        GetParam() ? riscv::RiscvDevice().load(executable, MemoryKind::Host)
                   : host::HostDevice().load(executable, MemoryKind::Host));
  }

  Artifact object = Binary{compileShiftKernel(GetParam())};
  std::unique_ptr<LoadedKernel> kernel;
  KernelCall call;
  std::string printed;
};

TEST_P(GuardedRun, ReturnsBuffersAndPrints) {
  ASSERT_EQ(run(50, 11, /*threads=*/4), "");
  for (size_t id = 0; id < 50; ++id)
    EXPECT_EQ(call.buffers[1].bytes[4 * (id + 11)], id);
  EXPECT_EQ(printed, "pid (2, 0, 0) at  -7!\n");
}

TEST_P(GuardedRun, NamesTheBufferThatWasOverrun) {
  EXPECT_THAT(run(1, 61), HasSubstr("wrote element 61 of 'out', which has 61"));
  EXPECT_THAT(run(1, -1), HasSubstr("wrote element -1 of 'out'"));
  EXPECT_THAT(run(9, 60, 3), HasSubstr("of 'out'"));
  EXPECT_THAT(run(1, 64), HasSubstr("touched element 64 of 'out'"));
  EXPECT_THAT(run(1, -100000), HasSubstr("touched element -100000 of 'out'"));
}

TEST_P(GuardedRun, StartsEachLaunchAfresh) {
  for (int32_t shift : {0, 5, 100, 7}) {
    EXPECT_EQ(run(2, shift, /*threads=*/2).empty(), shift != 100);
    EXPECT_EQ(llvm::count(call.buffers[1].bytes, 1), shift != 100 ? 1 : 0);
  }
}

TEST_P(GuardedRun, ReportsAFailedAssertion) {
  std::string error = run(60, 0, /*threads=*/2);
  EXPECT_THAT(error, HasSubstr("k.py:4:9"));
  EXPECT_THAT(error, HasSubstr("program (50, 0, 0): too far"));
}

INSTANTIATE_TEST_SUITE_P(Runners, GuardedRun, testing::Bool(),
                         [](const auto &info) {
                           return info.param ? "riscv" : "host";
                         });

} // namespace
} // namespace tilewright
