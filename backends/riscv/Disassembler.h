// LLVM's disassembler. QEMU's own knows fewer extensions, and its spelling
// changes between versions.

#pragma once

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

namespace tilewright::riscv {

/// Reads the instructions of one set of extensions, on one thread at a time.
class Disassembler {
public:
  explicit Disassembler(llvm::StringRef features);

  /// The instruction at the start of `code`, if it is one of the set.
  std::optional<llvm::MCInst> read(llvm::ArrayRef<uint8_t> code) const;
  /// As "vfmacc.vf", or "addi" for c.addi.
  std::string getMnemonic(const llvm::MCInst &instruction) const;

  std::unique_ptr<const llvm::MCRegisterInfo> registers;
  std::unique_ptr<const llvm::MCInstrInfo> opcodes;
  std::unique_ptr<const llvm::MCSubtargetInfo> subtarget;

private:
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCContext> context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
};

} // namespace tilewright::riscv
