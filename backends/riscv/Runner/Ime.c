// The int8 instructions of version 0.6 of SpacemiT's "AI Matrix Extension
// Instruction Set": smt.vmadot and its unsigned and sliding variants.
//
// The work is not done in the signal handler, because some systems restore the
// vector registers when a handler returns, and others do not.

#include "backends/riscv/Runner/Ime.h"

#include <stddef.h>

enum { Pc = 0, Tp = 4 };
enum { MostRegisterBytes = 128 };

/// sums += lhs x transposed rhs, on the tiles in those registers.
typedef struct Instruction {
  unsigned sums;
  unsigned lhs;
  unsigned rhs;
  bool isLhsSigned;
  bool isRhsSigned;
  /// The row at which the left tile starts. It goes on in the next register.
  unsigned slide;
} Instruction;

#define READ_CSR(name, variable)                                               \
  size_t variable;                                                             \
  __asm__ volatile("csrr %0, " name : "=r"(variable))

/// Runs `instruction` on the vector register whose number is a0, and on the
/// memory at a1.
#define ACCESS_REGISTER(instruction)                                           \
  __asm__(".option push\n"                                                     \
          ".option norvc\n"                                                    \
          "lla t0, 1f\n"                                                       \
          "slli a0, a0, 3\n"                                                   \
          "add t0, t0, a0\n"                                                   \
          "jr t0\n"                                                            \
          "1:\n"                                                               \
          ".option arch, +v\n"                                                 \
          ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,"   \
          "22,23,24,25,26,27,28,29,30,31\n" instruction " v\\n, (a1)\n"        \
          "ret\n"                                                              \
          ".endr\n"                                                            \
          ".option pop")

TW_EMULATION
__attribute__((naked)) static void twEmulateReadRegister(size_t number,
                                                         void *content) {
  ACCESS_REGISTER("vs1r.v");
}

TW_EMULATION __attribute__((naked)) static void
twEmulateWriteRegister(size_t number, const void *content) {
  ACCESS_REGISTER("vl1r.v");
}

TW_EMULATION static bool twEmulateDecode(const uint16_t *pc,
                                         Instruction *decoded) {
  enum { Opcode = 0x2b, Plain = 0x71, Sliding = 0x73 };
  if ((pc[0] & 0x7f) != Opcode)
    return false;
  uint32_t word = pc[0] | (uint32_t)pc[1] << 16;
  *decoded = (Instruction){.sums = word >> 7 & 31,
                           .lhs = word >> 15 & 31,
                           .rhs = word >> 20 & 31,
                           .isLhsSigned = word >> 13 & 1,
                           .isRhsSigned = word >> 12 & 1};
  if (word >> 25 != Sliding)
    return word >> 25 == Plain && (word >> 14 & 1) == 0;
  decoded->lhs &= ~1U;
  decoded->slide = (word >> 14 & 3) + 1;
  return decoded->slide <= 3;
}

/// The specification defines only whole registers, at two vector lengths.
TW_EMULATION static bool twEmulateIsLegal(const Instruction *instruction) {
  READ_CSR("vlenb", registerBytes);
  READ_CSR("vtype", type);
  READ_CSR("vl", length);
  bool isOneRegister =
      (type & 7) == 0 && length << (type >> 3 & 7) == registerBytes;
  unsigned pair = instruction->sums / 2;
  return (registerBytes == 32 || registerBytes == 128) && isOneRegister &&
         instruction->sums % 2 == 0 && instruction->lhs / 2 != pair &&
         instruction->rhs / 2 != pair;
}

TW_EMULATION static int32_t twEmulateExtend(uint8_t byte, bool isSigned) {
  return isSigned ? (int8_t)byte : byte;
}

TW_EMULATION __attribute__((used)) static void
twEmulateInstruction(const uint16_t *pc) {
  Instruction instruction;
  twEmulateDecode(pc, &instruction);
  READ_CSR("vlenb", registerBytes);
  size_t side = registerBytes == 32 ? 4 : 8;
  size_t depth = registerBytes / side;

  uint8_t lhs[2 * MostRegisterBytes];
  uint8_t rhs[MostRegisterBytes];
  uint32_t sums[MostRegisterBytes / 2];
  uint32_t *laterSums = sums + (registerBytes / sizeof *sums);
  twEmulateReadRegister(instruction.lhs, lhs);
  if (instruction.slide > 0)
    twEmulateReadRegister(instruction.lhs + 1, lhs + registerBytes);
  twEmulateReadRegister(instruction.rhs, rhs);
  twEmulateReadRegister(instruction.sums, sums);
  twEmulateReadRegister(instruction.sums + 1, laterSums);

  for (size_t at = 0; at < side * side; ++at) {
    const uint8_t *row = lhs + (((at / side) + instruction.slide) * depth);
    const uint8_t *column = rhs + (at % side * depth);
    for (size_t k = 0; k < depth; ++k)
      sums[at] += twEmulateExtend(row[k], instruction.isLhsSigned) *
                  twEmulateExtend(column[k], instruction.isRhsSigned);
  }
  twEmulateWriteRegister(instruction.sums, sums);
  twEmulateWriteRegister(instruction.sums + 1, laterSums);
}

/// Stores or loads each register that a call may change.
#define FOR_EACH_TEMPORARY(instruction)                                        \
  ".set .Loffset, 0\n"                                                         \
  ".irp r, ra,t0,t1,t2,t3,t4,t5,t6,a0,a1,a2,a3,a4,a5,a6,a7\n" instruction      \
  " \\r, .Loffset(sp)\n"                                                       \
  ".set .Loffset, .Loffset + 8\n"                                              \
  ".endr\n"

/// Emulates the instruction at `tp`, and goes on after it.
TW_EMULATION __attribute__((naked)) static void twEmulateAndResume(void) {
  __asm__("addi sp, sp, -128");
  __asm__(FOR_EACH_TEMPORARY("sd"));
  __asm__("mv a0, tp\n"
          "call twEmulateInstruction");
  __asm__(FOR_EACH_TEMPORARY("ld"));
  __asm__("addi sp, sp, 128\n"
          "jr 4(tp)");
}

TW_EMULATION bool twEmulateAfterSignal(uintptr_t *registers) {
  Instruction instruction;
  if (!twEmulateDecode((const uint16_t *)registers[Pc], &instruction) ||
      !twEmulateIsLegal(&instruction))
    return false;
  registers[Tp] = registers[Pc];
  registers[Pc] = (uintptr_t)twEmulateAndResume;
  return true;
}
