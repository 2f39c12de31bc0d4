#include "backends/host/Run.h"

#include "backends/common/cpu/Execution/RunnerSession.h"
#include "core/compile/codegen/Linker.h"
#include "core/support/Error.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace llvm;

namespace tilewright {

constexpr char kRunnerProgram[] =
#include "backends/host/Runner/Runner.inc"
    ;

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

Expected<LoadedKernel> loadHostObject(StringRef object, StringRef name) {
  std::shared_ptr<orc::LLJIT> jit;
  if (Error error = orc::LLJITBuilder()
                        .setPlatformSetUp(orc::setUpInactivePlatform)
                        .create()
                        .moveInto(jit))
    return error;
  // The default would print what the lookup reports again.
  jit->getExecutionSession().setErrorReporter(consumeError);
  Expected<const TwKernel *> kernel = linkHostKernel(*jit, object, name);
  if (!kernel)
    return makeError("cannot load the kernel '{0}': {1}", name,
                     toString(kernel.takeError()));
  return LoadedKernel(jit, *kernel);
}

static Expected<RunnerCommand> getHostCommand(StringRef object,
                                              StringRef kernel) {
  // The runner cannot say why an object does not load, but this does.
  if (Error error = loadHostObject(object, kernel).takeError())
    return error;
  Expected<std::string> library = linkElf({object}, {"-shared"});
  if (!library)
    return library.takeError();
  RunnerCommand command;
  StringRef runner(std::data(kRunnerProgram), sizeof kRunnerProgram - 1);
  for (StringRef file : {runner, StringRef(*library)})
    if (Error error = command.addFile(file))
      return error;
  command.words.push_back(getKernelSymbol(kernel));
  return command;
}

Expected<RunReport> runHostObject(StringRef object, KernelCall &call,
                                  const RunOptions &options) {
  if (Error error = runInSession(object, "this machine", call, options, [&] {
        return getHostCommand(object, call.kernel);
      }))
    return error;
  return RunReport{.device = "this machine"};
}

} // namespace tilewright
