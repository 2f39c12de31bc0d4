#include "backends/riscv/Device.h"

#include "backends/common/cpu/Execution/GuardedKernel.h"
#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/riscv/Options.h"
#include "backends/riscv/Remote/Launch.h"
#include "core/compile/codegen/Linker.h"
#include "core/support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <sys/auxv.h>

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr char kRunnerObject[] =
#include "backends/riscv/Runner/Runner.inc"
    ;

/// LLVM asks `hwprobe`, which Linux before 6.4 lacks, and which does not say
/// whether this process may use vectors.
bool hostHasRiscvVectors() {
  constexpr uint64_t kVectorBit = uint64_t{1} << ('V' - 'A');
  return Triple(sys::getProcessTriple()).isRISCV64() &&
         (getauxval(AT_HWCAP) & kVectorBit) != 0;
}

Expected<unsigned> getQemuMajorVersion(const std::string &qemu) {
  Expected<MemoryFile> output = MemoryFile::create();
  if (!output)
    return output.takeError();
  Expected<ChildProcess> process = ChildProcess::start(
      qemu, {qemu, "--version"}, {}, output->getDescriptor());
  if (Error error = process ? process->wait() : process.takeError())
    return error;
  std::vector<uint8_t> bytes(output->getSize());
  if (Error error = output->read(0, bytes))
    return error;
  StringRef version = toStringRef(bytes).split("version ").second;
  unsigned major = 0;
  if (version.consumeInteger(10, major))
    return makeError("cannot tell the version of {0}", qemu);
  return major;
}

Expected<std::vector<std::string>> getQemuCommand(unsigned vlen) {
  ErrorOr<std::string> qemu = sys::findProgramByName("qemu-riscv64");
  if (!qemu)
    qemu = sys::findProgramByName("qemu-riscv64-static");
  if (!qemu)
    return makeError("qemu-riscv64 is not on PATH; install QEMU 7.2 or later "
                     "(on Debian and Ubuntu: apt install qemu-user)");
  Expected<unsigned> major = getQemuMajorVersion(*qemu);
  if (!major)
    return major.takeError();

  // QEMU 9 renamed the switches for half precision; its `max` has them all on.
  StringRef model = *major >= 9 ? "max" : "rv64,v=true,vext_spec=v1.0,Zfh=true";
  // Agnostic lanes turn to ones, so that code which relies on them fails.
  std::string cpu = formatv(
      "{0},vlen={1},rvv_ta_all_1s=true,rvv_ma_all_1s=true", model, vlen);
  return std::vector<std::string>{*qemu, "-cpu", cpu};
}

/// Links the kernel and the runner into one program.
Expected<std::string> linkRunner(const Executable &executable) {
  std::string alias = formatv("--defsym=twRunnerKernel=\"{0}\"",
                              getKernelSymbol(executable.name));
  StringRef runner(std::data(kRunnerObject), sizeof kRunnerObject - 1);
  return linkElf({runner, executable.getBinary()},
                 {"-static", "--entry=twStartRunner", alias.c_str()});
}

class GuardedRiscvKernel : public GuardedKernel {
public:
  explicit GuardedRiscvKernel(std::string program)
      : program(std::move(program)) {}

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
    return isNative ? "this machine" : describeQemu(options.values.get(kVlen));
  }

  Expected<RunnerCommand> getCommand(const RunOptions &options) const override {
    RunnerCommand command;
    if (!isNative)
      if (Error error =
              getQemuCommand(options.values.get(kVlen)).moveInto(command.words))
        return error;
    if (Error error = command.addFile(program))
      return error;
    return command;
  }

  std::string program;
  bool isNative = hostHasRiscvVectors();
};

} // namespace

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
  return std::make_unique<GuardedRiscvKernel>(std::move(*program));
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
  if (Error error = getQemuCommand(vlen).moveInto(command.words))
    return error;
  append_values(command.words, "-d", items.str(), "-D", log.getPath());
  Expected<std::string> program = linkRunner(executable);
  if (Error error = program ? command.addFile(*program) : program.takeError())
    return error;
  // The log is complete only when QEMU has ended, so this runner is not kept.
  auto session = RunnerSession::start(std::move(command));
  return session ? (*session)->run(launch, /*threads=*/1) : session.takeError();
}

} // namespace tilewright::riscv
