// The decoded form of an instruction. Each family under Instructions/ gives it
// an action; the scheduler, the hazard checks and the timing model see only
// what is here.
#pragma once

#include "llvm/ADT/SmallVector.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace tilewright::amdgpu::emulator {

struct Wave;

enum class InstructionClass : uint8_t {
  ScalarAlu,
  Branch,
  VectorAlu,
  Transcendental,
  Matrix,
  ScalarLoad,
  LdsRead,
  LdsWrite,
  LdsOther,
  GlobalLoad,
  GlobalStore,
  GlobalAtomic,
  ScratchLoad,
  ScratchStore,
  Cache,
  Wait,
  Barrier,
  Nop,
};

/// Memory operations complete in order within a queue, except scalar ones. CDNA
/// counts stores in the queue of loads.
enum class Queue : uint8_t { Load, Store, Lds, Scalar, None };
constexpr unsigned kQueues = 4;

template <typename T>
class PerQueue : public std::array<T, kQueues> {
public:
  T &operator[](Queue queue) { return this->data()[unsigned(queue)]; }
  const T &operator[](Queue queue) const {
    return this->data()[unsigned(queue)];
  }
};

constexpr std::array kAllQueues = {Queue::Load, Queue::Store, Queue::Lds,
                                   Queue::Scalar};

/// How many operations of each queue a wait leaves outstanding.
struct WaitCounts : PerQueue<uint8_t> {
  static constexpr uint8_t kNoWait = 255;
  WaitCounts() { fill(kNoWait); }
};

/// What an `s_wait_alu` of RDNA lets finish.
struct AluWaits {
  bool vectorResults = false;
  bool vectorAluWritesToScalars = false;
  bool vectorAluWritesToVcc = false;
  bool scalarAluWrites = false;
};

/// Registers numbered as in Registers.h.
struct RegisterRange {
  unsigned first = 0;
  unsigned count = 0;

  unsigned end() const { return first + count; }
  bool contains(unsigned reg) const { return reg >= first && reg < end(); }
  bool overlaps(RegisterRange other) const {
    return std::max(first, other.first) < std::min(end(), other.end());
  }
  bool operator==(const RegisterRange &) const = default;
};

/// What an instruction does. The wave's program counter already points to the
/// next one.
using Action = std::function<void(Wave &)>;

struct Instruction {
  Action execute;
  /// The offset in the code object's image.
  uint64_t address = 0;
  unsigned size = 0;
  std::string text;
  std::string mnemonic;
  InstructionClass kind = InstructionClass::Nop;
  llvm::SmallVector<RegisterRange, 4> reads;
  llvm::SmallVector<RegisterRange, 2> writes;
  /// The bits of each written register that change.
  uint32_t writtenBits = ~0U;
  /// Where a memory instruction is counted, unless its address decides that.
  Queue queue = Queue::None;
  WaitCounts waits;
  AluWaits aluWaits;
  /// For the timing model. ALU instructions: passes through the unit, 1 at full
  /// rate. Matrix instructions: cycles. `s_nop`: wait states.
  unsigned cost = 1;
  /// For the statistics: the bytes that a lane moves, or the operations that an
  /// arithmetic instruction does in the whole wave.
  unsigned bytesPerLane = 0;
  unsigned operations = 0;
  /// Where a branch with an immediate offset goes.
  std::optional<uint64_t> target;
  /// The level that an `s_setprio` selects, else negative.
  int priority = -1;
  uint64_t executions = 0;
};

} // namespace tilewright::amdgpu::emulator
