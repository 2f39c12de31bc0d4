#include "backends/riscv/Target.h"

#include "backends/common/cpu/CpuTarget.h"
#include "backends/riscv/CostModel/Cores.h"
#include "backends/riscv/Device.h"
#include "backends/riscv/Ime/Microkernel.h"
#include "backends/riscv/Options.h"
#include "backends/riscv/Requirements.h"
#include "backends/riscv/StridedSegments.h"
#include "backends/riscv/WideningInstructions.h"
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
constexpr StringLiteral kUsefulExtensions[] = {
    "+zba",     "+zbb",  "+zbs",      "+zfhmin",   "+zfh", "+zfbfmin",
    "+zvfhmin", "+zvfh", "+zvfbfmin", "+zvfbfwma", "+zvbb"};

/// A processor that LLVM 22 does not know, with the features that later
/// versions give it, as far as they matter here.
struct NewProcessor {
  StringLiteral name;
  StringLiteral tunedLike;
  StringLiteral features;
};
constexpr NewProcessor kNewProcessors[] = {
    {"spacemit-x100", "generic-ooo", "+rva23u64,+zfh,+zvfh,+zvfbfwma,+zvl256b"},
    {"spacemit-a100", "spacemit-x60",
     "+rva23u64,+zfh,+zvfh,+zvfbfwma,+zvl1024b"}};

void describeSmallFloats(Processor &processor,
                         const MCSubtargetInfo &subtarget) {
  auto addIf = [&](StringRef feature, auto &formats, const char *format) {
    if (subtarget.checkFeatures(feature))
      formats.emplace_back(format);
  };
  addIf("+zvfhmin", processor.vectorConversions, "f16");
  addIf("+zvfbfmin", processor.vectorConversions, "bf16");
  addIf("+zfhmin", processor.scalarConversions, "f16");
  addIf("+zfbfmin", processor.scalarConversions, "bf16");
  // Zvfh implies Zfhmin, with which LLVM computes on scalars in f32.
  processor.hasHalves = subtarget.checkFeatures("+zvfh");
  processor.widensBf16 = subtarget.checkFeatures("+zvfbfwma");
  if (processor.widensBf16)
    processor.llvmPasses.push_back(
        {"use-scalar-bf16-factors", useScalarBf16Factors});
  if (subtarget.checkFeatures("+zvbb"))
    processor.llvmPasses.push_back(
        {"keep-widening-shifts", keepWideningShifts});
}

/// The shape of the unit's tiles depends on the vector length.
Error addIme(Processor &processor) {
  if (!hasImeTiles(processor.registerBits))
    return makeError("+xsmtvdot needs a vector length of 256 or 1024 bits, but "
                     "--cpu and --features choose {0}",
                     processor.registerBits);
  processor.machine.features += formatv(",+zvl{0}b", processor.registerBits);
  processor.microkernels.emplace_back(kImeMicrokernel);
  return Error::success();
}

/// The core's tables, in the terms of `#cpu.costs`.
std::string printCosts(const Core &core) {
  // In a long group, as hot loops have, an instruction's start counts little.
  auto forRegister = [&](VectorOp op, unsigned fields = 1) {
    return core.getCycles(op, {.lmul = 2, .fields = fields}) / (2 * fields);
  };
  auto whole = [](double cycles) { return std::max(1L, std::lround(cycles)); };
  long strided = whole(forRegister(VectorOp::StridedLoad) * 32 / core.vlen);
  double latency = core.window > 0
                       ? 0
                       : core.getTiming(VectorOp::FloatMultiplyAdd, {}).latency;
  return formatv(
      "#cpu.costs<arithmetic={0},divide={1},contiguous={2},segment={3},"
      "strided={4},indexed={4},reduction={5},latency={6}>",
      whole(forRegister(VectorOp::Float)),
      whole(forRegister(VectorOp::FloatDivideByScalar)),
      whole(forRegister(VectorOp::Load)), whole(forRegister(VectorOp::Load, 4)),
      strided,
      whole(core.getTiming(VectorOp::FloatReduce, {.lmul = 4}).latency),
      std::lround(latency));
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

  void registerDialects(mlir::DialectRegistry &registry) const override {
    CpuTarget::registerDialects(registry);
    registerImeMicrokernel(registry);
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
  MachineDescription machine{kTriple.str(), name, "+64bit,-32bit"};
  for (const NewProcessor &known : kNewProcessors) {
    if (known.name == name) {
      machine.cpu = known.tunedLike;
      machine.features += ("," + known.features).str();
    }
  }
  auto subtarget = describeSubtarget(machine);
  if (!subtarget)
    return subtarget.takeError();
  processor.functionAttributes["tune-cpu"] = machine.cpu;
  processor.registerBits = getLeastVlen(**subtarget);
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
                      .maxFields = 8,
                      .costs = printCosts(getCore(options.get(kCpu))),
                      .matmulRows = 7,
                      .matmulGroup = 4,
                      .avoidsTruncation = true,
                      .keepsInstructionOrder = true,
                      .scalarConstraints = {"r", "f", "i"},
                      .vectorConstraints = {"vr", "vd", "vm"},
                      .vectorSetup = "vsetvli zero, ${0}, e{1}, m{2}, ta, mu"};
  processor.llvmPasses.push_back({"join-strided-stores", joinStridedStores});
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
      std::max(processor.registerBits, getLeastVlen(**subtarget));
  describeSmallFloats(processor, **subtarget);
  if ((*subtarget)->checkFeatures("+xsmtvdot"))
    if (Error error = addIme(processor))
      return error;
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
