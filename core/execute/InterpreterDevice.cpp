#include "core/execute/InterpreterDevice.h"

#include "core/interpreter/Interpreter.h"
#include "core/support/Error.h"

using namespace llvm;

namespace tilewright {
namespace {

class InterpretedKernel : public LoadedKernel {
public:
  InterpretedKernel(tt::FuncOp function, std::string device)
      : function(function), device(std::move(device)) {}

  Expected<RunReport> launch(const Launch &launch,
                             const RunOptions &) const override {
    if (Error error = interpret(function, launch).takeError())
      return error;
    return RunReport{device};
  }

  bool checksInPlace() const override { return true; }

private:
  tt::FuncOp function;
  std::string device;
};

} // namespace

Expected<std::unique_ptr<LoadedKernel>>
InterpreterDevice::load(const Executable &executable, MemoryKind memory) const {
  if (memory == MemoryKind::Device)
    return makeNoDeviceMemoryError(name);
  const auto *module = std::get_if<MLIRModule>(&executable.artifact);
  if (!module)
    return makeError("{0} runs Triton IR, not binaries", name);
  auto function = module->get().lookupSymbol<tt::FuncOp>(executable.name);
  if (!function || function.getNumArguments() != executable.parameters.size())
    return makeError("there is no kernel '{0}' with {1} arguments",
                     executable.name, executable.parameters.size());
  return std::make_unique<InterpretedKernel>(function, name);
}

} // namespace tilewright
