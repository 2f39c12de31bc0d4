#include "backends/riscv/Disassembler.h"

#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace tilewright::riscv {

static const llvm::Target &loadTarget(const Triple &triple) {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVDisassembler();
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

Disassembler::Disassembler(StringRef features) {
  Triple triple("riscv64");
  static const llvm::Target &target = loadTarget(triple);
  registers.reset(target.createMCRegInfo(triple));
  opcodes.reset(target.createMCInstrInfo());
  subtarget.reset(
      target.createMCSubtargetInfo(triple, "generic-rv64", features));
  syntax.reset(target.createMCAsmInfo(*registers, triple, MCTargetOptions()));
  context = std::make_unique<MCContext>(triple, syntax.get(), registers.get(),
                                        subtarget.get());
  decoder.reset(target.createMCDisassembler(*subtarget, *context));
}

std::optional<MCInst> Disassembler::read(ArrayRef<uint8_t> code) const {
  MCInst instruction;
  uint64_t size = 0;
  if (!decoder->getInstruction(instruction, size, code, 0, nulls()))
    return std::nullopt;
  return instruction;
}

/// LLVM's names are the mnemonics in capitals, with underscores for dots.
std::string Disassembler::getMnemonic(const MCInst &instruction) const {
  StringRef name = opcodes->getName(instruction.getOpcode());
  name.consume_front("C_");
  name.consume_front("SMT_");
  std::string mnemonic = name.lower();
  std::ranges::replace(mnemonic, '_', '.');
  return mnemonic;
}

} // namespace tilewright::riscv
