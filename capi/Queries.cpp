// The parts of the C API that only look things up.

#include "backends/BuiltinTargets.h"
#include "capi/Kernel.h"
#include "core/Version.h"
#include "core/compile/driver/Compiler.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"

namespace tilewright::capi {
namespace {

struct TargetNames {
  std::string name;
  TargetProperties properties;
  std::string arch;
  std::vector<std::string> stages;
};

const std::vector<TargetNames> &getTargetNames() {
  static const std::vector<TargetNames> all = [] {
    std::vector<TargetNames> names;
    for (const Target &target : getRegistry().getTargets()) {
      TargetProperties properties = target.getProperties();
      names.push_back(
          {target.getName().str(), properties, properties.arch.str()});
      for (const Stage &stage : getAllStages(target))
        names.back().stages.push_back(stage.name);
    }
    return names;
  }();
  return all;
}

const TargetNames *findTargetNames(const char *target) {
  for (const TargetNames &names : getTargetNames())
    if (target && names.name == target)
      return &names;
  return nullptr;
}

} // namespace

const TargetRegistry &getRegistry() {
  // Never destroyed, since a kernel may outlive this library's statics.
  static const TargetRegistry *const registry = [] {
    auto targets = std::make_unique<TargetRegistry>();
    registerBuiltinTargets(*targets);
    return targets.release();
  }();
  return *registry;
}

TilewrightError *wrapError(llvm::Error error) {
  if (!error)
    return nullptr;
  auto wrapped = std::make_unique<TilewrightError>();
  llvm::handleAllErrors(
      std::move(error),
      [&](const SourceError &located) {
        const SourcePosition &at = located.getPosition();
        if (!at.file.empty())
          wrapped->message =
              llvm::formatv("{0}:{1}:{2}: ", at.file, at.line, at.column);
        wrapped->message += "error: " + located.getText();
      },
      [&](const ShortageError &tooLarge) {
        *wrapped = {tooLarge.message(), tooLarge.getShortage()};
      },
      [&](const llvm::ErrorInfoBase &other) {
        wrapped->message = other.message();
      });
  return wrapped.release();
}

} // namespace tilewright::capi

const char *tilewrightGetVersion() { return tilewright::kVersion; }

const char *tilewrightGetTarget(size_t index) {
  const auto &targets = tilewright::capi::getTargetNames();
  return index < targets.size() ? targets[index].name.c_str() : nullptr;
}

const char *tilewrightGetStage(const char *target, size_t index) {
  const auto *names = tilewright::capi::findTargetNames(target);
  return names && index < names->stages.size() ? names->stages[index].c_str()
                                               : nullptr;
}

TilewrightTargetProperties tilewrightGetTargetProperties(const char *target) {
  const auto *names = tilewright::capi::findTargetNames(target);
  if (!names)
    return {};
  return {names->properties.backend.c_str(), names->arch.c_str(),
          names->properties.warpSize};
}

const char *tilewrightGetMessage(const TilewrightError *error) {
  return error->message.c_str();
}

TilewrightShortage tilewrightGetShortage(const TilewrightError *error) {
  auto [resource, required, limit] = error->shortage;
  return {resource, required, limit};
}

void tilewrightFreeError(TilewrightError *error) { delete error; }

void tilewrightFreeKernel(TilewrightKernel *kernel) { delete kernel; }

const char *tilewrightGetName(const TilewrightKernel *kernel) {
  return kernel->name.c_str();
}

const char *tilewrightGetSignature(const TilewrightKernel *kernel) {
  return kernel->signature.c_str();
}

const char *tilewrightGetDiagnostics(const TilewrightKernel *kernel) {
  return kernel->diagnostics.c_str();
}

TilewrightBytes tilewrightGetBinary(const TilewrightKernel *kernel) {
  return {kernel->binary.data(), kernel->binary.size()};
}

TilewrightBytes tilewrightGetStageOutput(const TilewrightKernel *kernel,
                                         const char *stage) {
  auto found = kernel->stageOutputs.find(stage);
  if (found == kernel->stageOutputs.end())
    return {};
  return {found->second.data(), found->second.size()};
}

bool tilewrightMayWrite(const TilewrightKernel *kernel, size_t argument) {
  return argument < kernel->parameters.size() &&
         kernel->parameters[argument].type.isPointer &&
         (kernel->written.empty() || kernel->written[argument]);
}

bool tilewrightRunsInPlace(const TilewrightKernel *kernel) {
  return kernel->loaded != nullptr;
}
