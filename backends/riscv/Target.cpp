#include "backends/riscv/Target.h"

#include "backends/common/cpu/CpuTarget.h"
#include "backends/riscv/CostModel/Cores.h"
#include "backends/riscv/Device.h"
#include "backends/riscv/Options.h"
#include "core/support/Error.h"

#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr StringLiteral kTriple = "riscv64-unknown-linux-gnu";
constexpr StringLiteral kBaseFeatures = "+m,+a,+f,+d,+c,+v";
constexpr unsigned kDefaultTuningVlen = 256;

/// What `--cpu` turns on, if the processor has it. Its other extensions gain
/// little here, and its VLEN must not be assumed: `--features` can add either.
constexpr StringLiteral kUsefulExtensions[] = {"+zba", "+zbb", "+zbs", "+zfh",
                                               "+zvfh"};

unsigned getVlen(const MCSubtargetInfo &subtarget) {
  unsigned vlen = 128;
  while (vlen < 65536 &&
         subtarget.checkFeatures("+zvl" + std::to_string(2 * vlen) + "b"))
    vlen *= 2;
  return vlen;
}

class RiscvTarget : public CpuTarget {
public:
  StringRef getName() const override { return "riscv64-rvv"; }
  std::string getDescription() const override {
    return "64-bit RISC-V with the vector extension, at any vector length";
  }
  OptionTable getOwnOptions() const override {
    OptionTable options = getCpuOptions();
    options.append({kVlen, kRemote, kRemotePrefix});
    return options;
  }

  TargetProperties getProperties() const override {
    TargetProperties properties = CpuTarget::getProperties();
    properties.clockMegahertz = getCores().front().clockMegahertz;
    return properties;
  }

  const Device &getDevice() const override { return device; }

private:
  Expected<Processor>
  getProcessor(const CompileOptions &options) const override;
  static Error tuneFor(Processor &processor, const std::string &name);
  RiscvDevice device;
};

Error RiscvTarget::tuneFor(Processor &processor, const std::string &name) {
  if (StringRef(name).contains("rv32"))
    return makeError("'{0}' is not a 64-bit processor", name);
  auto subtarget = describeSubtarget(
      {.triple = kTriple.str(), .cpu = name, .features = "+64bit,-32bit"});
  if (!subtarget)
    return subtarget.takeError();
  processor.functionAttributes["tune-cpu"] = name;
  processor.registerBits = getVlen(**subtarget);
  for (StringRef extension : kUsefulExtensions)
    if ((*subtarget)->checkFeatures(extension))
      processor.machine.features += ("," + extension).str();
  return Error::success();
}

Expected<Processor>
RiscvTarget::getProcessor(const CompileOptions &options) const {
  // Seven accumulators at LMUL=4 and one operand fill the 32 registers.
  // QEMU 7.2 crashes on vfcvt.rtz and its relatives.
  Processor processor{.machine = {.triple = kTriple.str(),
                                  .cpu = "generic-rv64",
                                  .features = kBaseFeatures.str()},
                      .scalable = true,
                      .registerBits = kDefaultTuningVlen,
                      .registers = 32,
                      .maxGroup = 8,
                      .matmulRows = 7,
                      .matmulGroup = 4,
                      .avoidsTruncation = true,
                      .keepsInstructionOrder = true};
  processor.machine.options.MCOptions.ABIName = "lp64d";
  if (!options.get(kCpu).empty())
    if (Error error = tuneFor(processor, options.get(kCpu)))
      return error;
  if (!options.get(kFeatures).empty())
    processor.machine.features += "," + options.get(kFeatures);

  auto subtarget = describeSubtarget(processor.machine);
  if (!subtarget)
    return subtarget.takeError();
  if (!(*subtarget)->checkFeatures("+64bit,+m,+a,+d,+v"))
    return makeError("riscv64-rvv cannot do without any part of rv64gv");
  processor.registerBits =
      std::max(processor.registerBits, getVlen(**subtarget));
  processor.hasHalves = (*subtarget)->checkFeatures("+zfh,+zvfh");
  return processor;
}

} // namespace

void registerTargets(TargetRegistry &registry) {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmPrinter();
  LLVMInitializeRISCVAsmParser();
  registry.add(std::make_unique<RiscvTarget>());
}

} // namespace tilewright::riscv
