#include "backends/host/Device.h"

#include "backends/common/cpu/Execution/GuardedKernel.h"
#include "backends/common/cpu/Options.h"
#include "core/support/LaunchError.h"
#include "runtime/cpu/Kernel.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace tilewright::host {

constexpr char kRunnerProgram[] =
#include "backends/host/Runner/Runner.inc"
    ;
constexpr const char *kThisMachine = "this machine";

static Error defineRuntimeHooks(orc::LLJIT &jit) {
  orc::SymbolMap hooks;
  hooks[jit.mangleAndIntern("twPause")] = {orc::ExecutorAddr::fromPtr(&twPause),
                                           JITSymbolFlags::Exported};
  hooks[jit.mangleAndIntern("twPrint")] = {orc::ExecutorAddr::fromPtr(&twPrint),
                                           JITSymbolFlags::Exported};
  hooks[jit.mangleAndIntern("twAssertFail")] = {
      orc::ExecutorAddr::fromPtr(&twAssertFail), JITSymbolFlags::Exported};
  return jit.getMainJITDylib().define(orc::absoluteSymbols(std::move(hooks)));
}

static Expected<const TwKernel *>
linkHostKernel(orc::LLJIT &jit, StringRef object, StringRef name) {
  if (Error error = defineRuntimeHooks(jit))
    return error;
  if (Error error =
          jit.addObjectFile(MemoryBuffer::getMemBufferCopy(object, name)))
    return error;
  Expected<orc::ExecutorAddr> address = jit.lookup(getKernelSymbol(name));
  if (!address)
    return address.takeError();
  return address->toPtr<const TwKernel *>();
}

Expected<std::shared_ptr<const TwKernel>>
linkIntoProcess(const Executable &executable) {
  std::shared_ptr<orc::LLJIT> jit;
  if (Error error = orc::LLJITBuilder()
                        .setPlatformSetUp(orc::setUpInactivePlatform)
                        .create()
                        .moveInto(jit))
    return error;
  // The default would print what the lookup reports again.
  jit->getExecutionSession().setErrorReporter(consumeError);
  Expected<const TwKernel *> kernel =
      linkHostKernel(*jit, executable.getBinary(), executable.name);
  if (!kernel)
    return makeError("cannot load the kernel '{0}': {1}", executable.name,
                     toString(kernel.takeError()));
  return std::shared_ptr<const TwKernel>(jit, *kernel);
}

namespace {

class InProcessKernel : public LoadedKernel {
public:
  explicit InProcessKernel(std::shared_ptr<const TwKernel> code)
      : code(std::move(code)) {}

  Expected<RunReport> launch(const Launch &launch,
                             const RunOptions &options) const override {
    if (Error error =
            toError(launchOnPool(*code, launch, options.values.get(kThreads),
                                 options.values.get(kOpenMp))))
      return error;
    return RunReport{kThisMachine};
  }

private:
  std::shared_ptr<const TwKernel> code;
};

class GuardedHostKernel : public GuardedKernel {
public:
  GuardedHostKernel(std::string library, std::string symbol)
      : library(std::move(library)), symbol(std::move(symbol)) {}

private:
  std::string describeMachine(const RunOptions &) const override {
    return kThisMachine;
  }

  Expected<RunnerCommand> getCommand(const RunOptions &) const override {
    RunnerCommand command;
    StringRef runner(std::data(kRunnerProgram), sizeof kRunnerProgram - 1);
    for (StringRef file : {runner, StringRef(library)})
      if (Error error = command.addFile(file))
        return error;
    command.words.push_back(symbol);
    return command;
  }

  std::string library;
  std::string symbol;
};

} // namespace

HostDevice::HostDevice()
    : CpuDevice(Triple(sys::getProcessTriple()).getArchName().str()) {}

Expected<std::unique_ptr<LoadedKernel>>
HostDevice::load(const Executable &executable, MemoryKind memory) const {
  // The runner cannot say why an object does not load, so this comes first.
  auto code = linkIntoProcess(executable);
  if (!code)
    return code.takeError();
  if (memory == MemoryKind::Device)
    return std::make_unique<InProcessKernel>(std::move(*code));
  Expected<std::string> library = linkSharedLibrary(executable);
  if (!library)
    return library.takeError();
  return std::make_unique<GuardedHostKernel>(std::move(*library),
                                             getKernelSymbol(executable.name));
}

} // namespace tilewright::host
