// Runs every program of a grid, deterministically.
//
// Programs start in order, and one at a time is enough until it waits for
// another: when all resident programs spin, the next one joins them.
#pragma once

#include "backends/amdgpu/Emulator/Abi.h"
#include "backends/amdgpu/Emulator/Decoder.h"
#include "core/support/CycleFinder.h"

#include <list>

namespace tilewright::amdgpu::emulator {

struct Fault {
  std::string message;
  /// Null if the wave had not started.
  const Instruction *at;
  uint64_t program;
  unsigned wave;

  bool operator==(const Fault &) const = default;
};

/// One trace per wave.
using ProgramTrace = std::vector<Trace>;

class Scheduler {
public:
  /// The launch fails when `instructionLimit` instructions have run since a
  /// program last finished.
  Scheduler(const LaunchSetup &setup, Decoder &decoder, Device &device,
            uint64_t instructionLimit);
  ~Scheduler();

  /// Makes `run` record the first programs.
  void enableTracing() { isTracing = true; }
  std::optional<Fault> run();

  /// The most instructions that ran with no program finishing.
  uint64_t longestStretch() const { return longest; }
  std::vector<ProgramTrace> takeTraces() { return std::move(traces); }

private:
  struct Program;
  enum class Turn : uint8_t { Worked, Spun, Finished, Faulted };

  void startProgram();
  Turn runProgram(Program &program);
  void runWave(Wave &wave);
  void finishProgram(Program &program);
  llvm::hash_code hashState() const;
  void failIfStuck();

  const LaunchSetup &setup;
  Decoder &decoder;
  Device &device;
  uint64_t instructionLimit;

  uint64_t nextProgram = 0;
  std::list<Program> resident;
  uint64_t sinceLastFinish = 0;
  uint64_t longest = 0;
  uint64_t fullRounds = 0;
  CycleFinder<llvm::hash_code> cycles;
  std::optional<Fault> fault;
  bool isTracing = false;
  std::vector<ProgramTrace> traces;
};

} // namespace tilewright::amdgpu::emulator
