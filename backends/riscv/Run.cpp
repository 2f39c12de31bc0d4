#include "backends/riscv/Run.h"

#include "backends/common/cpu/Execution/RunnerSession.h"
#include "core/compile/codegen/Linker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <sys/auxv.h>

using namespace llvm;

namespace tilewright {
namespace {

constexpr char kRunnerObject[] =
#include "backends/riscv/Options.h"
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

/// Without `vlen`, the runner starts directly.
Expected<RunnerCommand> getRiscvCommand(StringRef object, StringRef kernel,
                                        std::optional<unsigned> vlen,
                                        std::optional<QemuLogging> logging) {
  RunnerCommand command;
  if (vlen)
    if (Error error = getQemuCommand(*vlen).moveInto(command.words))
      return error;
  if (logging) {
    append_values(command.words, "-d", logging->items.str(), "-D",
                  logging->file.getPath());
    command.inherited.push_back(logging->file.getDescriptor());
  }

  std::string alias =
      formatv("--defsym=twRunnerKernel=\"{0}\"", getKernelSymbol(kernel));
  StringRef runner(std::data(kRunnerObject), sizeof kRunnerObject - 1);
  Expected<std::string> program = linkElf(
      {runner, object}, {"-static", "--entry=twStartRunner", alias.c_str()});
  if (Error error = program ? command.addFile(*program) : program.takeError())
    return error;
  return command;
}

/// A log covers one launch, and is complete only when QEMU has ended.
Error runOnce(Expected<RunnerCommand> command, KernelCall &call,
              const RunOptions &options) {
  if (!command)
    return command.takeError();
  auto session = RunnerSession::start(std::move(*command));
  return session ? (*session)->run(call, options) : session.takeError();
}

} // namespace

Expected<RunReport> runRiscvObject(StringRef object, KernelCall &call,
                                   const RunOptions &options,
                                   std::optional<QemuLogging> logging) {
  std::optional<unsigned> vlen;
  if (logging || !hostHasRiscvVectors())
    vlen = options.values.get(kVlen);
  std::string machine =
      vlen ? formatv("QEMU with VLEN {0}", *vlen).str() : "this machine";
  auto getCommand = [&] {
    return getRiscvCommand(object, call.kernel, vlen, logging);
  };
  if (Error error =
          logging ? runOnce(getCommand(), call, options)
                  : runInSession(object, machine, call, options, getCommand))
    return error;
  return RunReport{.device = machine};
}

} // namespace tilewright
