// Sorts instructions and their operands into the groups that the ISA manuals'
// tables of wait states name.
#pragma once

#include "backends/amdgpu/Emulator/Hardware.h"
#include "backends/amdgpu/Emulator/Instruction.h"

namespace tilewright::amdgpu::emulator {

/// One bit for each group that an instruction belongs to.
using Roles = uint32_t;

namespace role {
constexpr Roles kScalarAlu = 1 << 0;
/// The vector ALU, without the matrix instructions.
constexpr Roles kVectorAlu = 1 << 1;
constexpr Roles kTranscendental = 1 << 2;
constexpr Roles kNotTranscendental = 1 << 3;
constexpr Roles kDot = 1 << 4;
constexpr Roles kDpp = 1 << 5;
constexpr Roles kPermlane = 1 << 6;
constexpr Roles kReadLane = 1 << 7;
constexpr Roles kWriteLane = 1 << 8;
constexpr Roles kDivFmas = 1 << 9;
constexpr Roles kWritesExec = 1 << 10;
/// SDWA or `op_sel` puts the result into a part of its register.
constexpr Roles kMovesResult = 1 << 11;
/// WMMA, and MFMA on types of under 32 bits. On CDNA 2 also on f32.
constexpr Roles kXdl = 1 << 12;
constexpr Roles kSgemm = 1 << 13;
constexpr Roles kDgemm4x4 = 1 << 14;
constexpr Roles kDgemm16x16 = 1 << 15;
constexpr Roles kVectorMemory = 1 << 16;
constexpr Roles kLds = 1 << 17;
/// Stores and atomics with over 64 bits of data for each lane.
constexpr Roles kWideStore = 1 << 18;
constexpr Roles kWideStoreWithScalarOffset = 1 << 19;
constexpr Roles kSetReg = 1 << 20;
constexpr Roles kGetReg = 1 << 21;
/// Messages, relative scalar moves and loads to LDS.
constexpr Roles kReadsM0 = 1 << 22;

constexpr Roles kDgemm = kDgemm4x4 | kDgemm16x16;
constexpr Roles kMatrix = kXdl | kSgemm | kDgemm;
constexpr Roles kMemory = kVectorMemory | kLds;
} // namespace role

/// Some of the registers of an instruction.
enum class OperandGroup : uint8_t {
  /// The rule holds whatever the registers are.
  Any,
  VectorResults,
  VectorSources,
  /// Results and sources.
  Vectors,
  ScalarResults,
  ScalarSources,
  /// Scalar sources other than a carry.
  Constants,
  /// The last scalar source, which is where a carry comes in.
  Carry,
  /// A and B, and C, of a matrix or dot instruction.
  Factors,
  Addend,
  StoreData,
  LaneSelect,
  /// M0, if it is written.
  M0,
};

using RegisterRanges = llvm::SmallVector<RegisterRange, 4>;

class ClassifiedInstruction {
public:
  ClassifiedInstruction(const Instruction &instruction,
                        const Hardware &hardware);

  bool is(Roles any) const { return (roles & any) != 0; }
  RegisterRanges registers(OperandGroup group) const;
  /// The length of a matrix instruction, in passes of four cycles.
  unsigned passes() const { return instruction.cost / 4; }

  const Instruction &instruction;
  const Hardware &hardware;

private:
  void classifyVectorAlu();
  void classifyMatrix();
  void classifyVectorMemory();
  void findAddend();

  Roles roles = 0;
  RegisterRange addend;
  RegisterRange laneSelect;
  bool readsCarry = false;
};

} // namespace tilewright::amdgpu::emulator
