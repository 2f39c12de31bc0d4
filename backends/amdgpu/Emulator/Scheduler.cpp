#include "backends/amdgpu/Emulator/Scheduler.h"

#include "core/support/Cancellation.h"
#include "core/support/CycleFinder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <list>

namespace tilewright::amdgpu::emulator {

using State = Wave::State;

/// Even a wave that is not seen to spin lets the others run this often.
static constexpr unsigned kInstructionsPerTurn = 1 << 16;
/// More than the compute units of any of the chips.
static constexpr size_t kMostResidentPrograms = 512;
static constexpr uint64_t kTracedPrograms = 8;
/// In instructions of one program. With as many in hand, no more are traced.
static constexpr size_t kLongestTrace = 1 << 22;

namespace {

struct Program {
  Program(LaunchSetup &setup, uint64_t id, bool isWanted)
      : lds(setup.ldsBytes, id, setup.device.hazards), isWanted(isWanted) {
    waves.reserve(setup.kernel.wavesPerWorkgroup());
    for (unsigned index = 0; index < setup.kernel.wavesPerWorkgroup(); ++index)
      setup.initialize(waves.emplace_back(setup.device, lds, id, index));
  }

  bool anyWaveIs(State state) const {
    return llvm::any_of(waves,
                        [&](const Wave &wave) { return wave.state == state; });
  }

  Lds lds;
  std::vector<Wave> waves;
  ProgramTrace trace;
  /// False for one outside the sample, which runs because others wait for it.
  bool isWanted;
  /// Since the last program started.
  bool hasSpun = false;
};

struct Scheduler {
  enum class Turn : uint8_t { Worked, Spun, Finished, Faulted };

  RunOutcome run();
  uint64_t chooseProgram(uint64_t position) const;
  void startProgram();
  Turn runProgram(Program &program);
  void runWave(Wave &wave);
  void finishProgram(Program &program);
  llvm::hash_code hashState() const;
  void failIfStuck();

  LaunchSetup &setup;
  uint64_t instructionLimit;
  bool isTracing;

  uint64_t programs = llvm::SaturatingMultiply<uint64_t>(
      uint64_t(setup.grid[0]) * setup.grid[1], setup.grid[2]);
  std::vector<uint64_t> sample = chooseSample(setup.grid, setup.sampleSize);
  uint64_t wanted = sample.empty() ? programs : sample.size();
  uint64_t finished = 0;
  /// How many have started.
  uint64_t nextProgram = 0;
  std::list<Program> resident;
  uint64_t sinceLastFinish = 0;
  uint64_t longest = 0;
  uint64_t fullRounds = 0;
  CycleFinder<llvm::hash_code> cycles;
  std::optional<Fault> fault;
  std::vector<ProgramTrace> traces;
};

} // namespace

/// The sample starts first, and the other programs follow in order.
uint64_t Scheduler::chooseProgram(uint64_t position) const {
  if (position < sample.size())
    return sample[position];
  uint64_t id = position - sample.size();
  for (uint64_t sampled : sample)
    id += sampled <= id ? 1 : 0;
  return id;
}

void Scheduler::startProgram() {
  Program &program = resident.emplace_back(setup, chooseProgram(nextProgram),
                                           nextProgram < wanted);
  if (isTracing && program.isWanted && nextProgram < kTracedPrograms) {
    program.trace.resize(program.waves.size());
    for (auto [wave, trace] : llvm::zip(program.waves, program.trace))
      wave.trace = &trace;
  }
  ++nextProgram;
}

void Scheduler::runWave(Wave &wave) {
  bool checksScalarWrites = wave.hardware().has(Feature::ScalarWriteHazard);
  for (unsigned left = kInstructionsPerTurn;
       left > 0 && wave.state == State::Running; --left) {
    Instruction *instruction = wave.device.decoder.at(wave.pc);
    if (!instruction)
      return wave.fail("the wave jumps out of the code object");
    wave.instruction = instruction;
    if (++sinceLastFinish > instructionLimit)
      return wave.fail(
          llvm::formatv("the kernel seems endless: no program "
                        "finished within the limit of {0} instructions",
                        instructionLimit));
    ++instruction->executions;
    wave.pc += instruction->size;
    if (wave.trace)
      wave.trace->push_back({instruction});

    if (wave.scoreboard.conflictsWith(*instruction))
      executeDespitePendingLoads(*instruction, wave);
    else
      instruction->execute(wave);
    wave.memoryOrder.observe(wave);
    if (checksScalarWrites)
      wave.scalarWrites.observe(*instruction, wave.device.brokenRules);
    if (wave.spinDetector.takeVerdict() && wave.state == State::Running)
      wave.state = State::Spinning;
  }
  if (wave.trace &&
      wave.trace->size() > kLongestTrace / setup.kernel.wavesPerWorkgroup())
    wave.trace = nullptr;
}

Scheduler::Turn Scheduler::runProgram(Program &program) {
  for (Wave &wave : program.waves) {
    if (wave.state == State::Spinning)
      wave.state = State::Running;
    if (isLaunchCancelled())
      wave.fail("the launch was cancelled");
    runWave(wave);
    if (wave.state == State::Faulted) {
      fault = {wave.fault, wave.instruction, wave.program, wave.index};
      return Turn::Faulted;
    }
  }
  if (program.anyWaveIs(State::Running))
    return Turn::Worked;
  if (program.anyWaveIs(State::Spinning))
    return Turn::Spun;
  if (!program.anyWaveIs(State::AtBarrier))
    return Turn::Finished;

  // As on hardware, a barrier does not wait for waves that have ended.
  program.lds.beginInterval();
  for (Wave &wave : program.waves)
    if (wave.state == State::AtBarrier)
      wave.state = State::Running;
  return Turn::Worked;
}

void Scheduler::finishProgram(Program &program) {
  longest = std::max(longest, std::exchange(sinceLastFinish, 0));
  finished += program.isWanted ? 1 : 0;
  if (!llvm::all_of(program.waves, [](const Wave &wave) { return wave.trace; }))
    return;
  traces.push_back(std::move(program.trace));
  size_t traced = 0;
  for (const ProgramTrace &waves : traces)
    for (const Trace &trace : waves)
      traced += trace.size();
  isTracing = traced < kLongestTrace;
}

/// Of all that decides what the resident programs compute from here on.
llvm::hash_code Scheduler::hashState() const {
  llvm::hash_code hash = llvm::hash_combine(setup.device.memoryChanges,
                                            nextProgram, resident.size());
  for (const Program &program : resident) {
    hash = llvm::hash_combine(hash, program.lds.getBytes());
    for (const Wave &wave : program.waves) {
      hash = llvm::hash_combine(hash, wave.pc, wave.state, wave.mode.bits,
                                wave.indexedOperands, wave.signalledBarrier,
                                llvm::ArrayRef(wave.scalars));
      for (const PerLane<uint32_t> &lanes : wave.vectors)
        hash = llvm::hash_combine(hash, llvm::ArrayRef(lanes));
    }
  }
  return hash;
}

/// Call after each round in which no further program could have started.
void Scheduler::failIfStuck() {
  // A look at the state reads all of it, so most rounds go without.
  constexpr uint64_t kRoundsPerLook = 16;
  if (++fullRounds % kRoundsPerLook != 0 || !cycles.hasSeen(hashState()))
    return;
  const Wave &wave =
      *llvm::find_if(resident.front().waves, [](const Wave &candidate) {
        return candidate.state != State::Finished;
      });
  fault = {"the kernel never ends: every wave repeats with the same values, "
           "or waits for one that does",
           wave.instruction, wave.program, wave.index};
}

RunOutcome Scheduler::run() {
  while (!fault && finished < wanted) {
    bool allSpin = true;
    for (auto program = resident.begin();
         program != resident.end() && !fault;) {
      Turn turn = runProgram(*program);
      // A program that polls may pass barriers between two looks.
      if (turn == Turn::Spun)
        program->hasSpun = true;
      allSpin &= program->hasSpun || turn == Turn::Finished;
      if (turn != Turn::Finished) {
        ++program;
        continue;
      }
      finishProgram(*program);
      program = resident.erase(program);
    }
    if (nextProgram == programs || resident.size() == kMostResidentPrograms) {
      if (!fault && !resident.empty())
        failIfStuck();
    } else if (allSpin && finished < wanted) {
      for (Program &program : resident)
        program.hasSpun = false;
      startProgram();
    }
  }
  return {fault, std::max(longest, sinceLastFinish), std::move(traces)};
}

RunOutcome runGrid(LaunchSetup &setup, uint64_t instructionLimit,
                   bool isTracing) {
  return Scheduler{setup, instructionLimit, isTracing}.run();
}

} // namespace tilewright::amdgpu::emulator
