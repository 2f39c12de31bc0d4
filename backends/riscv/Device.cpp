#include "backends/riscv/Device.h"

#include "backends/common/cpu/Execution/GuardedKernel.h"
#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/riscv/Options.h"
#include "backends/riscv/Qemu.h"
#include "backends/riscv/Remote/Launch.h"
#include "core/compile/codegen/Linker.h"
#include "core/support/Error.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <sys/auxv.h>

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr char kRunnerObject[] =
#include "backends/riscv/Runner/Runner.inc"
    ;

/// The runner's emulation of instructions lies below all other code, so that
/// QEMU's log can leave it out. It would be most of the log.
constexpr const char *kPlaceCode = "--section-start=.text=0x12000";
constexpr const char *kPlaceEmulation = "--section-start=twEmulate=0x11000";
constexpr const char *kOtherCode = "0x12000+0x10000000";

/// LLVM asks `hwprobe`, which Linux before 6.4 lacks, and which does not say
/// whether this process may use vectors.
bool hostHasRiscvVectors() {
  constexpr uint64_t kVectorBit = uint64_t{1} << ('V' - 'A');
  return Triple(sys::getProcessTriple()).isRISCV64() &&
         (getauxval(AT_HWCAP) & kVectorBit) != 0;
}

/// Links the kernel and the runner into one program.
Expected<std::string> linkRunner(const Executable &executable) {
  std::string alias = formatv("--defsym=twRunnerKernel=\"{0}\"",
                              getKernelSymbol(executable.name));
  StringRef runner(std::data(kRunnerObject), sizeof kRunnerObject - 1);
  return linkElf({runner, executable.getBinary()},
                 {"-static", "--entry=twStartRunner", kPlaceCode,
                  kPlaceEmulation, alias.c_str()});
}

class GuardedRiscvKernel : public GuardedKernel {
public:
  GuardedRiscvKernel(std::string program, Requirements needs, const Core &core)
      : program(std::move(program)), needs(std::move(needs)), core(core) {}

  Expected<RunReport> launch(const Launch &launch,
                             const RunOptions &options) const override {
    if (options.values.get(kRemote).empty())
      return GuardedKernel::launch(launch, options);
    Expected<RemoteRun> run =
        launchRemotely(program, launch, options.values, Timing::OneLaunch);
    if (!run)
      return run.takeError();
    return RunReport{.device = run->machine,
                     .statistics = {{"one cold launch, timed microseconds on "
                                     "the board",
                                     run->microseconds}}};
  }

private:
  std::string describeMachine(const RunOptions &options) const override {
    return isNative ? "this machine"
                    : describeQemu(getEmulatedVlen(core, options));
  }

  Expected<RunnerCommand> getCommand(const RunOptions &options) const override {
    RunnerCommand command;
    if (!isNative)
      if (Error error = getQemuCommand(needs, getEmulatedVlen(core, options))
                            .moveInto(command.words))
        return error;
    if (Error error = command.addFile(program))
      return error;
    return command;
  }

  std::string program;
  Requirements needs;
  const Core &core;
  bool isNative = hostHasRiscvVectors();
};

} // namespace

const Core &getCore(const Executable &executable) {
  return getCore(readTunedProcessor(executable.getBinary()));
}

unsigned getEmulatedVlen(const Core &core, const RunOptions &options) {
  unsigned vlen = options.values.get(kVlen);
  return vlen != 0 ? vlen : core.vlen;
}

std::string describeQemu(unsigned vlen) {
  return formatv("QEMU with VLEN {0}", vlen);
}

Expected<std::unique_ptr<LoadedKernel>>
RiscvDevice::load(const Executable &executable, MemoryKind memory) const {
  if (memory == MemoryKind::Device)
    return makeNoDeviceMemoryError("a process of its own");
  Expected<std::string> program = linkRunner(executable);
  if (!program)
    return program.takeError();
  Expected<Requirements> needs = findRequirements(executable.getBinary());
  if (!needs)
    return needs.takeError();
  return std::make_unique<GuardedRiscvKernel>(std::move(*program), *needs,
                                              getCore(executable));
}

Expected<Profile> timeOnBoard(const Executable &executable, Launch launch,
                              const RunOptions &options) {
  Expected<std::string> program = linkRunner(executable);
  if (!program)
    return program.takeError();
  // A sample could leave cores idle.
  launch.sampleSize = 0;
  Expected<RemoteRun> run =
      launchRemotely(*program, launch, options.values, Timing::BestOfSeveral);
  if (!run)
    return run.takeError();
  Profile profile{run->machine};
  profile.cost = {"microseconds on the board", Provenance::Timed,
                  run->microseconds /
                      std::max(countPrograms(launch.grid), 1.0)};
  if (Error error =
          describeNativeObject(executable.getBinary(), executable.name)
              .moveInto(profile.figures))
    return error;
  return profile;
}

Error runWithQemuLog(const Executable &executable, const Launch &launch,
                     unsigned vlen, StringRef items, const MemoryFile &log) {
  RunnerCommand command{.inherited = {log.getDescriptor()}};
  Expected<Requirements> needs = findRequirements(executable.getBinary());
  if (Error error = needs ? getQemuCommand(*needs, vlen).moveInto(command.words)
                          : needs.takeError())
    return error;
  append_values(command.words, "-d", items.str(), "-D", log.getPath(),
                "-dfilter", kOtherCode);
  Expected<std::string> program = linkRunner(executable);
  if (Error error = program ? command.addFile(*program) : program.takeError())
    return error;
  // The log is complete only when QEMU has ended, so this runner is not kept.
  auto session = RunnerSession::start(std::move(command));
  return session ? (*session)->run(launch, /*threads=*/1) : session.takeError();
}

} // namespace tilewright::riscv
