#include "core/execute/InterpreterTarget.h"

#include "core/compile/Target.h"
#include "core/execute/InterpreterDevice.h"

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

  const Device &getDevice() const override { return device; }

private:
  InterpreterDevice device{"the interpreter"};
};

} // namespace

void registerInterpreter(TargetRegistry &registry) {
  registry.add(std::make_unique<InterpreterTarget>());
}

} // namespace tilewright
