// The state of one wave, and what it shares with others.
#pragma once

#include "backends/amdgpu/Emulator/Decoder.h"
#include "backends/amdgpu/Emulator/GlobalMemory.h"
#include "backends/amdgpu/Emulator/Hazards.h"
#include "backends/amdgpu/Emulator/Lds.h"
#include "backends/amdgpu/Emulator/Registers.h"
#include "backends/amdgpu/Emulator/Rules/MemoryOrder.h"
#include "backends/amdgpu/Emulator/Rules/ScalarWrites.h"
#include "backends/amdgpu/Emulator/Scoreboard.h"

#include <string>
#include <vector>

namespace tilewright::amdgpu::emulator {

/// What all waves of a launch share.
struct Device {
  const Kernel &kernel;
  Decoder decoder{kernel};
  GlobalMemory memory;
  HazardLog hazards;
  BrokenRules brokenRules;
  uint64_t ldsBankConflicts = 0;
  uint64_t memoryTransactions = 0;
  /// While this stays the same, so do global and scratch memory.
  uint64_t memoryChanges = 0;
};

/// The MODE hardware register.
struct FloatMode {
  uint32_t bits = 0;

  /// 0 is to nearest, then upward, downward and toward zero.
  unsigned rounding(bool single) const {
    return (bits >> (single ? 0 : 2)) & 3;
  }
  bool keepsDenormalInputs(bool single) const {
    return ((bits >> (single ? 4 : 6)) & 1) != 0;
  }
  bool keepsDenormalResults(bool single) const {
    return ((bits >> (single ? 5 : 7)) & 1) != 0;
  }
  /// FP16_OVFL: f16 and fp8 results that overflow become the largest value.
  static constexpr uint32_t kSaturatesNarrowFloats = 1U << 23;
  bool saturatesNarrowFloats() const {
    return (bits & kSaturatesNarrowFloats) != 0;
  }
};

/// Notices a wave that keeps reading the same addresses: it waits for another.
class SpinDetector {
public:
  void noteRead(uint64_t instruction, uint64_t address) {
    uint64_t &last = lastAddresses[(instruction / 4) % lastAddresses.size()];
    repeats = last == address ? repeats + 1 : 0;
    last = address;
  }

  void noteProgress() { repeats = 0; }

  /// True once for each run of repeated reads.
  bool takeVerdict() {
    constexpr unsigned kRepeatsOfASpin = 16;
    if (repeats < kRepeatsOfASpin)
      return false;
    repeats = 0;
    return true;
  }

private:
  std::array<uint64_t, 127> lastAddresses = {};
  unsigned repeats = 0;
};

/// One executed instruction, for the timing model.
struct TraceEvent {
  const Instruction *instruction;
  Queue queue = Queue::None;
  /// Cycles of the LDS, or cache lines touched.
  uint16_t work = 0;
};
using Trace = std::vector<TraceEvent>;

struct Wave {
  enum class State : uint8_t {
    Running,
    Spinning,
    AtBarrier,
    Finished,
    Faulted
  };

  Wave(Device &device, Lds &lds, uint64_t program, unsigned index);

  PerLane<uint32_t> &vector(unsigned reg) {
    return vectors[reg - kFirstVector];
  }
  /// One or two registers.
  uint64_t readScalar(RegisterRange range) const {
    uint64_t high = range.count > 1 ? scalars[range.first + 1] : 0;
    return (high << 32) | scalars[range.first];
  }
  /// An empty range discards the value.
  void writeScalar(RegisterRange range, uint64_t value) {
    if (range.count > 0)
      scalars[range.first] = value;
    if (range.count > 1)
      scalars[range.first + 1] = value >> 32;
  }
  RegisterRange maskRegisters(unsigned first) const {
    return {first, laneCount / 32};
  }
  LaneMask exec() const { return readScalar(maskRegisters(kExec)); }

  const Hardware &hardware() const { return *device.kernel.hardware; }
  HazardLog &hazards() const { return device.hazards; }

  /// Enters the current instruction, a memory operation, in a queue.
  Ticket issue(Queue queue);
  /// Tells the timing model what that operation cost. See `TraceEvent`.
  void charge(unsigned work) const {
    if (trace)
      trace->back().work += work;
  }
  /// Notes a hazard of the current instruction. Returns whether to replace the
  /// stray value.
  bool suspect(HazardKind kind, const Instruction *other, uint64_t place);
  /// Reads global memory whose end may overhang a buffer: those bytes are
  /// stray. Returns how many lie inside.
  unsigned readOverhanging(uint64_t address,
                           llvm::MutableArrayRef<uint8_t> data);
  /// Ends the launch. The first message stays.
  void fail(std::string message);

  Device &device;
  Lds &lds;
  /// The linear id of the workgroup, and the wave's place in it.
  uint64_t program;
  unsigned index;
  unsigned laneCount;

  State state = State::Running;
  std::string fault;
  /// An offset into the image.
  uint64_t pc;
  const Instruction *instruction = nullptr;

  std::array<uint32_t, kFirstVector> scalars = {};
  std::vector<PerLane<uint32_t>> vectors;
  FloatMode mode;
  /// The operands that `s_set_gpr_idx_on` made relative to M0.
  unsigned indexedOperands = 0;
  bool signalledBarrier = false;
  /// The private memory of each lane, one after the other.
  std::vector<uint8_t> scratch;
  unsigned scratchPerLane;

  Scoreboard scoreboard;
  MemoryOrderChecker memoryOrder;
  ScalarWriteChecker scalarWrites;
  SpinDetector spinDetector;
  /// Null unless the timing model follows this wave.
  Trace *trace = nullptr;
};

} // namespace tilewright::amdgpu::emulator
