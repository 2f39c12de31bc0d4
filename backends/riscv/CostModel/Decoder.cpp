#include "backends/riscv/CostModel/Decoder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr StringLiteral kFeatures =
    "+m,+a,+f,+d,+c,+v,+rva23u64,+zbc,+zfh,+zvfh,+zvfbfwma,+xsmtvdot";

const Target &loadTarget(const Triple &triple) {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVDisassembler();
  std::string error;
  return *TargetRegistry::lookupTarget(triple, error);
}

struct Disassembler {
  Triple triple{"riscv64"};
  const Target &target = loadTarget(triple);
  std::unique_ptr<MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  std::unique_ptr<MCAsmInfo> syntax{
      target.createMCAsmInfo(*registers, triple, MCTargetOptions())};
  std::unique_ptr<MCInstrInfo> opcodes{target.createMCInstrInfo()};
  std::unique_ptr<MCSubtargetInfo> subtarget{
      target.createMCSubtargetInfo(triple, "generic-rv64", kFeatures)};
  MCContext context{triple, syntax.get(), registers.get(), subtarget.get()};
  std::unique_ptr<MCDisassembler> decoder{
      target.createMCDisassembler(*subtarget, context)};

  /// Leaves out x0, and the control registers other than `vl`.
  void addRegister(MCRegister id, SmallVectorImpl<Register> &list) const {
    StringRef name = id ? registers->getName(id) : "";
    if (name == "VL")
      list.push_back(kVectorLength);
    if (name.size() < 2 || !isDigit(name[1]) || name == "X0")
      return;
    Register first = name[0] == 'V'   ? kFirstVectorRegister
                     : name[0] == 'F' ? kFirstFloatRegister
                                      : 0;
    list.push_back(first + registers->getEncodingValue(id));
  }
};

/// LLVM's names are the mnemonics in capitals, with underscores for dots.
std::string getMnemonic(StringRef opcodeName) {
  opcodeName.consume_front("C_");
  opcodeName.consume_front("SMT_");
  std::string mnemonic = opcodeName.lower();
  std::ranges::replace(mnemonic, '_', '.');
  return mnemonic;
}

} // namespace

Instruction decode(uint32_t word) {
  static const Disassembler tables;
  std::array<uint8_t, 4> bytes;
  support::endian::write32le(bytes.data(), word);
  MCInst decoded;
  uint64_t size = 0;
  // The decoder keeps a pointer to its stream of comments.
  static std::mutex mutex;
  if (std::scoped_lock lock(mutex);
      !tables.decoder->getInstruction(decoded, size, bytes, 0, nulls()))
    return {word};

  const MCInstrDesc &description = tables.opcodes->get(decoded.getOpcode());
  Instruction instruction{
      .word = word,
      .mnemonic = getMnemonic(tables.opcodes->getName(decoded.getOpcode())),
      .mayLoad = description.mayLoad(),
      .mayStore = description.mayStore(),
      .isBranch = description.isBranch() || description.isCall()};
  for (auto [index, operand] : enumerate(decoded))
    if (operand.isReg())
      tables.addRegister(operand.getReg(), index < description.getNumDefs()
                                               ? instruction.writes
                                               : instruction.reads);
  for (MCPhysReg id : description.implicit_uses())
    tables.addRegister(id, instruction.reads);
  for (MCPhysReg id : description.implicit_defs())
    tables.addRegister(id, instruction.writes);
  return instruction;
}

} // namespace tilewright::riscv
