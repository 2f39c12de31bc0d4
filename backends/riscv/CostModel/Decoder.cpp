#include "backends/riscv/CostModel/Decoder.h"

#include "backends/riscv/Disassembler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <mutex>

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr StringLiteral kFeatures =
    "+m,+a,+f,+d,+c,+v,+rva23u64,+zbc,+zfh,+zvfh,+zvfbfwma,+xsmtvdot";

/// Leaves out x0, and the control registers other than `vl`.
void addRegister(const MCRegisterInfo &registers, MCRegister id,
                 SmallVectorImpl<Register> &list) {
  StringRef name = id ? registers.getName(id) : "";
  if (name == "VL")
    list.push_back(kVectorLength);
  if (name.size() < 2 || !isDigit(name[1]) || name == "X0")
    return;
  Register first = name[0] == 'V'   ? kFirstVectorRegister
                   : name[0] == 'F' ? kFirstFloatRegister
                                    : 0;
  list.push_back(first + registers.getEncodingValue(id));
}

} // namespace

Instruction decode(uint32_t word) {
  static const Disassembler tables(kFeatures);
  std::array<uint8_t, 4> bytes;
  support::endian::write32le(bytes.data(), word);
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::optional<MCInst> decoded = tables.read(bytes);
  if (!decoded)
    return {word};

  const MCInstrDesc &description = tables.opcodes->get(decoded->getOpcode());
  Instruction instruction{.word = word,
                          .mnemonic = tables.getMnemonic(*decoded),
                          .mayLoad = description.mayLoad(),
                          .mayStore = description.mayStore(),
                          .isBranch =
                              description.isBranch() || description.isCall()};
  for (auto [index, operand] : enumerate(*decoded))
    if (operand.isReg())
      addRegister(*tables.registers, operand.getReg(),
                  index < description.getNumDefs() ? instruction.writes
                                                   : instruction.reads);
  for (MCPhysReg id : description.implicit_uses())
    addRegister(*tables.registers, id, instruction.reads);
  for (MCPhysReg id : description.implicit_defs())
    addRegister(*tables.registers, id, instruction.writes);
  return instruction;
}

} // namespace tilewright::riscv
