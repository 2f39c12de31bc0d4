#include "backends/host/Target.h"

#include "backends/common/cpu/CpuTarget.h"
#include "backends/host/Device.h"

#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;

namespace tilewright::host {
namespace {

MachineDescription describeHost(const CompileOptions &options) {
  MachineDescription machine{.triple = sys::getProcessTriple(),
                             .cpu = options.get(kCpu)};
  SubtargetFeatures features;
  if (options.get(kCpu).empty()) {
    machine.cpu = sys::getHostCPUName();
    for (const auto &feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
  }
  machine.features = features.getString();
  if (!options.get(kFeatures).empty())
    machine.features +=
        (machine.features.empty() ? "" : ",") + options.get(kFeatures);
  return machine;
}

class HostTarget : public CpuTarget {
public:
  StringRef getName() const override { return "host"; }
  std::string getDescription() const override {
    return "This machine's own processor, at native speed";
  }
  const Device &getDevice() const override { return device; }

  std::string getFingerprint() const override {
    MachineDescription machine = describeHost({});
    return machine.triple + " " + machine.cpu + " " + machine.features;
  }

private:
  OptionTable getOwnOptions() const override {
    OptionTable options = getCpuOptions();
    options.append({kOpenMp});
    return options;
  }

  Expected<Processor>
  getProcessor(const CompileOptions &options) const override;
  HostDevice device;
};

Expected<Processor>
HostTarget::getProcessor(const CompileOptions &options) const {
  Processor processor{.machine = describeHost(options), .prefetches = true};
  auto subtarget = describeSubtarget(processor.machine);
  if (!subtarget)
    return subtarget.takeError();

  Triple triple(processor.machine.triple);
  bool hasAvx512 = triple.isX86() && (*subtarget)->checkFeatures("+avx512f");
  if (triple.isX86() && (*subtarget)->checkFeatures("+avx"))
    processor.registerBits = hasAvx512 ? 512 : 256;
  if (hasAvx512 || triple.isAArch64()) {
    processor.registers = 32;
    processor.maxGroup = processor.matmulGroup = 4;
  }
  processor.slowMasks = !hasAvx512;
  processor.scalarConstraints.emplace_back(triple.isX86()       ? "x"
                                           : triple.isAArch64() ? "w"
                                                                : "f");
  processor.functionAttributes["prefer-vector-width"] =
      std::to_string(processor.registerBits);
  return processor;
}

} // namespace

void registerTargets(TargetRegistry &registry) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  registry.add(std::make_unique<HostTarget>());
}

} // namespace tilewright::host
