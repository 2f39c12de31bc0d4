#include "backends/amdgpu/Emulator/Timing.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>

namespace tilewright::amdgpu::emulator {
namespace {

using Cycle = uint64_t;

constexpr unsigned kSimds = 4;
/// The width of the path from a vector memory unit to its cache.
constexpr unsigned kMemoryBytesPerCycle = 64;
constexpr unsigned kShortestMemoryIssue = 4;

/// In cycles. docs/design/emulator.md says where each figure comes from.
struct Latencies {
  /// Between two instructions of one wave, and per pass through an ALU.
  unsigned issue;
  unsigned scalar;
  unsigned vector;
  unsigned transcendental;
  unsigned lds;
  unsigned scalarLoad = 100;
  unsigned memory = 500;
  unsigned takenBranch = 16;
  /// Whether such an instruction keeps the vector ALU busy until it is done.
  bool transcendentalBlocksAlu;
  bool matrixBlocksAlu;
  bool nopTakesIssueSlots;
  /// The copies of LDS, and of the path to memory, that four SIMDs share.
  unsigned memoryPaths;
};

constexpr Latencies kCdnaLatencies = {.issue = 4,
                                      .scalar = 4,
                                      .vector = 4,
                                      .transcendental = 16,
                                      .lds = 64,
                                      .transcendentalBlocksAlu = true,
                                      .matrixBlocksAlu = false,
                                      .nopTakesIssueSlots = true,
                                      .memoryPaths = 1};
constexpr Latencies kRdnaLatencies = {.issue = 1,
                                      .scalar = 2,
                                      .vector = 5,
                                      .transcendental = 10,
                                      .lds = 40,
                                      .transcendentalBlocksAlu = false,
                                      .matrixBlocksAlu = true,
                                      .nopTakesIssueSlots = false,
                                      .memoryPaths = 2};

enum class Unit : uint8_t {
  Scalar,
  Vector,
  Transcendental,
  Matrix,
  Lds,
  Memory,
  None
};
constexpr std::array kUnitNames = {"scalar", "vector", "transcendental",
                                   "matrix", "lds",    "memory"};

/// What one instruction asks of the machine.
struct Demand {
  Unit unit = Unit::None;
  /// How long the unit is busy.
  unsigned busy = 0;
  /// From the start until the result is there.
  unsigned latency = 0;
  /// Until the wave can issue again.
  unsigned issue = 0;
  /// How long the instruction also keeps the vector ALU from others.
  unsigned vectorBusy = 0;
};

/// Of two waves that are ready, that of lower rank issues: first by
/// `s_setprio`, which is in the upper half, then the older one.
using Rank = uint64_t;

Rank rankOf(int priority, uint32_t age) {
  constexpr int kHighestPriority = 3;
  return llvm::Make_64(kHighestPriority - priority, age);
}

struct Slot;

struct ModelWave {
  Slot *slot = nullptr;
  unsigned simd = 0;
  llvm::ArrayRef<TraceEvent> events;
  Rank rank = 0;
  /// Of the next instruction.
  Demand demand;
  std::vector<Cycle> registerReady;
  /// When each memory operation so far completes.
  PerQueue<std::vector<Cycle>> completions;
};

/// Room for one resident program.
struct Slot {
  std::vector<ModelWave> waves;
  std::vector<ModelWave *> atBarrier;
  size_t live = 0;
  Cycle end = 0;
};

class ComputeUnit {
public:
  ComputeUnit(const Kernel &kernel, llvm::ArrayRef<ProgramTrace> programs)
      : kernel(kernel),
        latencies(kernel.hardware->has(Feature::Mfma) ? kCdnaLatencies
                                                      : kRdnaLatencies),
        programs(programs) {}

  /// The cycles that `total` programs take, `resident` at a time.
  Cycle run(unsigned resident, size_t total);

  std::map<std::string, double> utilization() const;

private:
  struct Ready {
    Cycle time;
    Rank rank;
    ModelWave *wave;

    bool operator>(const Ready &other) const {
      return std::pair(time, rank) > std::pair(other.time, other.rank);
    }
  };

  Demand demandOf(const TraceEvent &event) const;
  unsigned copiesOf(Unit unit) const;
  Cycle &freeAt(Unit unit, unsigned simd);
  Cycle unitsReady(const ModelWave &wave);
  void schedule(ModelWave &wave, Cycle earliest);
  void occupy(Unit unit, unsigned simd, Cycle start, unsigned cycles);
  void issue(ModelWave &wave, Cycle now);
  void releaseBarrierIfFull(Slot &slot, Cycle now);
  void retire(ModelWave &wave, Cycle now);
  void launch(Slot &slot, Cycle now);

  const Kernel &kernel;
  Latencies latencies;
  llvm::ArrayRef<ProgramTrace> programs;

  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  std::array<std::array<Cycle, kSimds>, kUnitNames.size() + 1> free = {};
  std::array<uint64_t, kUnitNames.size() + 1> busy = {};
  size_t launched = 0;
  size_t toLaunch = 0;
  uint32_t wavesLaunched = 0;
  Cycle end = 0;
};

Demand ComputeUnit::demandOf(const TraceEvent &event) const {
  const Instruction &instruction = *event.instruction;
  unsigned issue = latencies.issue;
  unsigned cost = instruction.cost;
  unsigned passes = cost * issue;
  switch (instruction.kind) {
  case InstructionClass::VectorAlu:
    return {Unit::Vector, passes, latencies.vector + passes - issue, issue};
  case InstructionClass::Transcendental:
    return {Unit::Transcendental, passes, latencies.transcendental, issue,
            latencies.transcendentalBlocksAlu ? passes : issue};
  case InstructionClass::Matrix:
    return {Unit::Matrix, cost, cost, issue,
            latencies.matrixBlocksAlu ? cost : issue};
  case InstructionClass::ScalarAlu:
  case InstructionClass::Branch:
    return {Unit::Scalar, issue, latencies.scalar, issue};
  case InstructionClass::ScalarLoad:
    return {Unit::Scalar, issue, latencies.scalarLoad, issue};
  case InstructionClass::Wait:
  case InstructionClass::Barrier:
  case InstructionClass::Cache:
    return {.issue = issue};
  case InstructionClass::Nop:
    return {.issue = latencies.nopTakesIssueSlots ? passes : 0};
  default:
    break;
  }
  if (event.queue == Queue::Lds)
    return {Unit::Lds, event.work, latencies.lds + event.work, issue};
  unsigned cycles = std::max(event.work * kernel.hardware->cacheLineBytes /
                                 kMemoryBytesPerCycle,
                             kShortestMemoryIssue);
  return {Unit::Memory, cycles, latencies.memory + cycles, issue};
}

unsigned ComputeUnit::copiesOf(Unit unit) const {
  if (unit == Unit::Lds || unit == Unit::Memory)
    return latencies.memoryPaths;
  return kSimds;
}

Cycle &ComputeUnit::freeAt(Unit unit, unsigned simd) {
  return free[unsigned(unit)][simd * copiesOf(unit) / kSimds];
}

Cycle ComputeUnit::unitsReady(const ModelWave &wave) {
  const Demand &demand = wave.demand;
  // Memory instructions queue up at their unit, and let the wave go on.
  constexpr Cycle kQueueDepth = 64;
  Cycle start = freeAt(demand.unit, wave.simd);
  if (demand.unit == Unit::Lds || demand.unit == Unit::Memory)
    start -= std::min(start, kQueueDepth);
  if (demand.vectorBusy != 0)
    start = std::max(start, freeAt(Unit::Vector, wave.simd));
  return start;
}

/// Lets the wave compete for its next instruction once the operands are there.
void ComputeUnit::schedule(ModelWave &wave, Cycle earliest) {
  const Instruction &instruction = *wave.events.front().instruction;
  wave.demand = demandOf(wave.events.front());
  Cycle start = std::max(earliest, unitsReady(wave));
  for (RegisterRange range : instruction.reads)
    for (unsigned reg = range.first; reg < range.end(); ++reg)
      start = std::max(start, wave.registerReady[reg]);
  for (Queue queue : kAllQueues) {
    const std::vector<Cycle> &times = wave.completions[queue];
    size_t left = instruction.waits[queue];
    if (left != WaitCounts::kNoWait && times.size() > left)
      start = std::max(start, times[times.size() - left - 1]);
  }
  ready.push({start, wave.rank, &wave});
}

void ComputeUnit::occupy(Unit unit, unsigned simd, Cycle start,
                         unsigned cycles) {
  if (cycles == 0)
    return;
  freeAt(unit, simd) = start + cycles;
  busy[unsigned(unit)] += cycles;
}

void ComputeUnit::issue(ModelWave &wave, Cycle now) {
  Demand demand = wave.demand;
  const TraceEvent &event = wave.events.consume_front();
  const Instruction &instruction = *event.instruction;
  Cycle start = std::max(now, freeAt(demand.unit, wave.simd));
  occupy(demand.unit, wave.simd, start, demand.busy);
  occupy(Unit::Vector, wave.simd, start, demand.vectorBusy);
  Cycle done = start + demand.latency;
  if (event.queue != Queue::None) {
    std::vector<Cycle> &times = wave.completions[event.queue];
    times.push_back(times.empty() ? done : std::max(done, times.back()));
  } else {
    for (RegisterRange range : instruction.writes)
      std::fill_n(&wave.registerReady[range.first], range.count, done);
  }
  if (instruction.priority >= 0)
    wave.rank = rankOf(instruction.priority, llvm::Lo_32(wave.rank));

  Cycle next = now + demand.issue;
  if (wave.events.empty())
    return retire(wave, next);
  if (instruction.kind == InstructionClass::Barrier &&
      instruction.mnemonic != "s_barrier_signal") {
    wave.slot->atBarrier.push_back(&wave);
    return releaseBarrierIfFull(*wave.slot, next);
  }
  bool jumped = wave.events.front().instruction->address !=
                instruction.address + instruction.size;
  schedule(wave, jumped ? now + latencies.takenBranch : next);
}

void ComputeUnit::releaseBarrierIfFull(Slot &slot, Cycle now) {
  if (slot.atBarrier.size() < slot.live)
    return;
  for (ModelWave *wave : slot.atBarrier)
    schedule(*wave, now);
  slot.atBarrier.clear();
}

void ComputeUnit::retire(ModelWave &wave, Cycle now) {
  Slot &slot = *wave.slot;
  slot.end = std::max(slot.end, now);
  for (const std::vector<Cycle> &times : wave.completions)
    if (!times.empty())
      slot.end = std::max(slot.end, times.back());
  end = std::max(end, slot.end);
  --slot.live;
  releaseBarrierIfFull(slot, now);
  if (slot.live == 0 && launched < toLaunch)
    launch(slot, slot.end);
}

void ComputeUnit::launch(Slot &slot, Cycle now) {
  const ProgramTrace &program = programs[launched++ % programs.size()];
  slot.live = program.size();
  for (auto [wave, trace] : llvm::zip(slot.waves, program)) {
    wave.slot = &slot;
    wave.events = trace;
    wave.rank = rankOf(0, wavesLaunched++);
    wave.registerReady.assign(kFirstVector + kernel.vectorRegisters(), 0);
    wave.completions = {};
    schedule(wave, now);
  }
}

Cycle ComputeUnit::run(unsigned resident, size_t total) {
  toLaunch = total;
  std::vector<Slot> slots(resident);
  unsigned placed = 0;
  for (Slot &slot : slots) {
    slot.waves.resize(kernel.wavesPerWorkgroup());
    for (ModelWave &wave : slot.waves)
      wave.simd = placed++ % kSimds;
    launch(slot, 0);
  }
  while (!ready.empty()) {
    auto [now, rank, wave] = ready.top();
    ready.pop();
    Cycle start = unitsReady(*wave);
    if (start > now)
      ready.push({start, rank, wave});
    else
      issue(*wave, now);
  }
  return end;
}

std::map<std::string, double> ComputeUnit::utilization() const {
  std::map<std::string, double> shares;
  for (auto [index, name] : llvm::enumerate(kUnitNames))
    shares[name] = double(busy[index]) / double(end * copiesOf(Unit(index)));
  return shares;
}

unsigned countResidentPrograms(const Kernel &kernel, unsigned ldsBytes) {
  const Hardware &hardware = *kernel.hardware;
  unsigned registers =
      llvm::alignTo(kernel.vectorRegisters(), hardware.vectorRegisterGranule);
  unsigned waves =
      std::min(hardware.wavesPerSimd, hardware.vectorRegisterFile / registers);
  return std::max(1U, std::min(kSimds * waves / kernel.wavesPerWorkgroup(),
                               hardware.ldsPoolBytes / std::max(ldsBytes, 1U)));
}

} // namespace

ModelledTiming modelTiming(const Kernel &kernel, unsigned ldsBytes,
                           llvm::ArrayRef<ProgramTrace> programs) {
  // Several rounds, so that the programs drift apart as they would in a grid.
  constexpr size_t kRounds = 3;
  ModelledTiming timing;
  timing.computeUnits = kernel.hardware->computeUnits;
  unsigned resident = countResidentPrograms(kernel, ldsBytes);
  size_t total = llvm::alignTo(kRounds * resident, programs.size());
  ComputeUnit full(kernel, programs);
  timing.cyclesPerProgram = double(full.run(resident, total)) / double(total);
  timing.utilization = full.utilization();
  timing.cyclesAlone =
      double(ComputeUnit(kernel, programs).run(1, programs.size())) /
      double(programs.size());
  return timing;
}

} // namespace tilewright::amdgpu::emulator
