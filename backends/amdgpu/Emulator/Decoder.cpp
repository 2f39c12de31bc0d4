#include "backends/amdgpu/Emulator/Decoder.h"

#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"

namespace tilewright::amdgpu::emulator {

/// LLVM's disassembler, from bytes to text.
class Disassembler {
public:
  explicit Disassembler(const Kernel &kernel)
      : triple("amdgcn-amd-amdhsa"), target(findTarget(triple)),
        registers(target.createMCRegInfo(triple)),
        assembly(target.createMCAsmInfo(*registers, triple, {})),
        opcodes(target.createMCInstrInfo()),
        subtarget(target.createMCSubtargetInfo(triple, kernel.hardware->name,
                                               featuresOf(kernel))),
        context(triple, assembly.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)),
        printer(target.createMCInstPrinter(triple, 0, *assembly, *opcodes,
                                           *registers)) {}

  /// Fills in the size and text. False if the bytes are no instruction.
  bool disassemble(llvm::ArrayRef<uint8_t> bytes, Instruction &instruction) {
    llvm::MCInst decoded;
    uint64_t size = 0;
    std::string text;
    // LLVM 22 crashes on some encodings with a register that does not exist.
    bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
      llvm::raw_string_ostream stream(text);
      if (disassembler->getInstruction(decoded, size, bytes,
                                       instruction.address, llvm::nulls()) ==
          llvm::MCDisassembler::Success)
        printer->printInst(&decoded, instruction.address, "", *subtarget,
                           stream);
    });
    // It prints other invalid operands as comments.
    if (!survived || text.empty() || llvm::StringRef(text).contains("/*"))
      return false;
    instruction.size = size;
    instruction.text = llvm::StringRef(text).trim();
    return true;
  }

private:
  static const llvm::Target &findTarget(const llvm::Triple &triple) {
    static const llvm::Target *const found = [&] {
      LLVMInitializeAMDGPUTargetInfo();
      LLVMInitializeAMDGPUTargetMC();
      LLVMInitializeAMDGPUDisassembler();
      llvm::CrashRecoveryContext::Enable();
      std::string error;
      return llvm::TargetRegistry::lookupTarget(triple, error);
    }();
    return *found;
  }

  static std::string featuresOf(const Kernel &kernel) {
    std::string features = "+wavefrontsize" + std::to_string(kernel.waveSize());
    // Without it, the text leaves out which half of a register is meant.
    return kernel.hardware->has(Feature::True16) ? features + ",+real-true16"
                                                 : features;
  }

  llvm::Triple triple;
  const llvm::Target &target;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

static Action makeFault(std::string message) {
  return [message = std::move(message)](Wave &wave) { wave.fail(message); };
}

static Action decodeByFamily(Builder &builder) {
  for (auto decode :
       {decodeControl, decodeScalarAlu, decodeScalarMemory, decodeVectorMemory,
        decodeLdsAccess, decodeCrossLane, decodeMatrix, decodeVectorAlu})
    if (Action action = decode(builder))
      return action;
  return nullptr;
}

Decoder::Decoder(const Kernel &kernel)
    : kernel(kernel), disassembler(std::make_unique<Disassembler>(kernel)),
      byWord(kernel.image.size() / 4) {}

Decoder::~Decoder() = default;

void Decoder::decode(Instruction &instruction, uint64_t address) {
  llvm::ArrayRef<uint8_t> bytes = llvm::ArrayRef(kernel.image).slice(address);
  uint32_t firstWord = llvm::support::endian::read32le(bytes.data());
  instruction.address = address;
  if (!disassembler->disassemble(bytes, instruction)) {
    instruction.text = llvm::formatv(".long {0:x8}", firstWord);
    instruction.execute = makeFault(
        llvm::formatv("this is no {0} instruction", kernel.hardware->name));
    return;
  }

  Builder builder(kernel, instruction, firstWord);
  instruction.execute = decodeByFamily(builder);
  std::string problem =
      instruction.execute
          ? builder.finish()
          : "the emulator does not know the opcode " + instruction.mnemonic;
  if (!problem.empty()) {
    instruction.execute = makeFault(problem);
    instruction.reads.clear();
    instruction.writes.clear();
  }
}

std::vector<Instruction *> Decoder::instructions() const {
  std::vector<Instruction *> decoded;
  for (const std::unique_ptr<Instruction> &instruction : byWord)
    if (instruction)
      decoded.push_back(instruction.get());
  return decoded;
}

} // namespace tilewright::amdgpu::emulator
