#include "core/execute/InterpreterTarget.h"

#include "core/compile/Target.h"
#include "core/interpreter/Interpreter.h"
#include "core/support/Error.h"

namespace tilewright {
namespace {

class InterpreterTarget : public Target {
public:
  llvm::StringRef getName() const override { return "interpreter"; }

  std::string getDescription() const override {
    return "Executes Triton IR exactly; the reference for other targets";
  }

  TargetProperties getProperties() const override {
    return {.arch = {getName().str()}, .hasTextBinary = true};
  }

  Stages getStages() const override { return {}; }

  llvm::Expected<RunReport> run(const Artifact &executable, KernelCall &call,
                                const RunOptions &options) const override {
    const auto *module = std::get_if<MLIRModule>(&executable);
    if (!module)
      return makeError("the interpreter runs Triton IR, not binaries");
    auto kernel = module->get().lookupSymbol<tt::FuncOp>(call.kernel);
    if (!kernel || kernel.getNumArguments() != call.arguments.size())
      return makeError("there is no kernel '{0}' with {1} arguments",
                       call.kernel, call.arguments.size());
    if (llvm::Error error =
            interpret(kernel, call, *options.output).takeError())
      return error;
    return RunReport{"the interpreter"};
  }
};

} // namespace

void registerInterpreter(TargetRegistry &registry) {
  registry.add(std::make_unique<InterpreterTarget>());
}

} // namespace tilewright
