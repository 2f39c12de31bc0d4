// The parts of the C API that only look things up.

#include "backends/BuiltinTargets.h"
#include "capi/Kernel.h"
#include "core/Version.h"
#include "core/compile/driver/Compiler.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"

#include "llvm/Support/StringSaver.h"

namespace tilewright::capi {
namespace {

/// What the API tells about a target.
struct TargetRecord {
  const char *name;
  TilewrightTargetProperties gpuTarget;
  std::vector<const char *> stages;
  std::vector<TilewrightProperty> properties;
  std::vector<TilewrightOption> options;
};

TargetRecord recordTarget(const Target &target, llvm::StringSaver &strings) {
  auto keep = [&](llvm::StringRef text) { return strings.save(text).data(); };
  TargetProperties properties = target.getProperties();
  TargetRecord record{.name = keep(target.getName()),
                      .gpuTarget = {keep(properties.backend),
                                    keep(properties.arch.str()),
                                    properties.warpSize}};
  for (const Stage &stage : getAllStages(target))
    record.stages.push_back(keep(stage.name));
  for (const auto &[name, value] : properties.list())
    record.properties.push_back({keep(name), keep(value.str())});
  for (const OptionInfo &option : target.getOptions())
    record.options.push_back(
        {.name = keep(option.name),
         .help = keep(option.help),
         .defaultValue = keep(option.defaultValue.str()),
         .allowedValues = keep(option.describeValues()),
         .maximum = option.allowed.max,
         .isForRunning = option.phase == OptionPhase::Run,
         .describesMachine = option.subject == OptionSubject::Machine});
  return record;
}

const std::vector<TargetRecord> &getTargetRecords() {
  static llvm::BumpPtrAllocator allocator;
  static const std::vector<TargetRecord> all = [] {
    llvm::StringSaver strings(allocator);
    std::vector<TargetRecord> records;
    for (const Target &target : getRegistry().getTargets())
      records.push_back(recordTarget(target, strings));
    return records;
  }();
  return all;
}

/// An unknown target has an empty record.
const TargetRecord &findTargetRecord(const char *target) {
  static const TargetRecord unknown{};
  for (const TargetRecord &record : getTargetRecords())
    if (llvm::StringRef(target) == record.name)
      return record;
  return unknown;
}

/// Each list of the API ends in zeros.
template <typename T>
T getOrZero(const std::vector<T> &list, size_t index) {
  return index < list.size() ? list[index] : T{};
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
        wrapped->message += "error: " + located.getMessage();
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

using namespace tilewright::capi;

const char *tilewrightGetVersion() { return tilewright::kVersion; }

const char *tilewrightGetTarget(size_t index) {
  return getOrZero(getTargetRecords(), index).name;
}

const char *tilewrightGetStage(const char *target, size_t index) {
  return getOrZero(findTargetRecord(target).stages, index);
}

TilewrightTargetProperties tilewrightGetTargetProperties(const char *target) {
  return findTargetRecord(target).gpuTarget;
}

TilewrightProperty tilewrightGetProperty(const char *target, size_t index) {
  return getOrZero(findTargetRecord(target).properties, index);
}

TilewrightOption tilewrightGetOption(const char *target, size_t index) {
  return getOrZero(findTargetRecord(target).options, index);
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

static llvm::Error findResources(const TilewrightKernel &kernel,
                                 bool asksDriver,
                                 tilewright::KernelResources &resources) {
  if (llvm::Error error = kernel.target->getDevice()
                              .readResources(kernel.getExecutable())
                              .moveInto(resources))
    return error;
  if (!asksDriver)
    return llvm::Error::success();
  auto loaded = kernel.getLoaded(tilewright::MemoryKind::Device);
  return loaded ? loaded->completeResources(resources) : loaded.takeError();
}

TilewrightError *tilewrightGetResources(const TilewrightKernel *kernel,
                                        bool asksDriver,
                                        TilewrightResources *resources) {
  tilewright::KernelResources found;
  llvm::Error error = findResources(*kernel, asksDriver, found);
  *resources = {found.registersPerLane, found.scratchBytesPerLane,
                found.sharedBytes};
  return wrapError(std::move(error));
}

bool tilewrightRunsInPlace(const TilewrightKernel *kernel) {
  return kernel->target->getDevice().sharesHostMemory();
}
