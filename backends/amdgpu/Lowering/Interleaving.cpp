// Time is counted in matrix instructions. Each run of accesses to LDS is spread
// over the matrix instructions that follow it, and loads from global memory
// over all of those before the next barrier.

#include "backends/amdgpu/Lowering/Interleaving.h"

#include "conversion/GPUToLLVM/Builder.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#include <map>

namespace tilewright::amdgpu {

using llvm::Instruction;

static constexpr llvm::StringLiteral kInterleaveMark = "tilewright.interleave";

/// The share of its matrix instructions that a run of accesses is spread over.
/// The rest hide the latency of the last access.
static constexpr double kLdsShare = 0.85;
static constexpr double kLoadShare = 0.7;
/// What may cross a `sched_barrier`: scalar arithmetic. Vector arithmetic would
/// take its wait for a load along.
static constexpr unsigned kScalarsMayCross = 0x4;

namespace {

enum class Role : uint8_t {
  Arithmetic,
  Matrix,
  Load,
  Lds,
  Fence,
  Barrier,
  Other
};

/// By time. Those of one time stay in the order in which they were added.
using Schedule = std::multimap<double, Instruction *>;

} // namespace

void markForInterleaving(Instruction &matrix) {
  matrix.setMetadata(kInterleaveMark,
                     llvm::MDNode::get(matrix.getContext(), {}));
}

static Role getRole(const Instruction &instruction) {
  if (instruction.getMetadata(kInterleaveMark))
    return Role::Matrix;
  if (!instruction.mayReadOrWriteMemory())
    return Role::Arithmetic;
  if (llvm::isa<llvm::FenceInst>(instruction))
    return Role::Fence;
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier)
    return Role::Barrier;
  if (llvm::any_of(instruction.operands(), [](const llvm::Value *operand) {
        return operand->getType()->isPointerTy() &&
               operand->getType()->getPointerAddressSpace() ==
                   simt::kSharedAddressSpace;
      }))
    return Role::Lds;
  return instruction.mayWriteToMemory() ? Role::Other : Role::Load;
}

bool hasInterleavedWork(const llvm::Function &kernel) {
  return llvm::any_of(llvm::instructions(kernel), [](const Instruction &each) {
    return getRole(each) == Role::Matrix;
  });
}

/// The accesses to LDS and the barriers keep their order.
static bool keepsOrder(Role role) {
  return role == Role::Lds || role == Role::Fence || role == Role::Barrier;
}

/// Rebuilds `block` in a new order, with each operand just before its first
/// use.
static void reorderBlock(llvm::BasicBlock &block, const Schedule &schedule) {
  Instruction &end = *block.getTerminator();
  simt::WaitingInstructions waiting;
  Instruction *lastOrdered = nullptr;
  for (Instruction &instruction :
       llvm::make_range(block.getFirstInsertionPt(), end.getIterator())) {
    if (keepsOrder(getRole(instruction)))
      waiting.add(instruction, std::exchange(lastOrdered, &instruction));
    else
      waiting.add(instruction);
  }
  for (Instruction *instruction : llvm::make_second_range(schedule))
    waiting.place(instruction, end);
  waiting.placeAll(end);
}

/// Moves `accesses` to the schedule, at times from `first` to `first + span`.
static void spread(llvm::SmallVectorImpl<Instruction *> &accesses, double first,
                   double span, Schedule &schedule) {
  // A barrier takes one turn, together with the fences around it.
  auto weigh = [](Instruction *access) {
    auto *fence = llvm::dyn_cast<llvm::FenceInst>(access);
    bool takesTurn = fence ? llvm::isReleaseOrStronger(fence->getOrdering())
                           : getRole(*access) != Role::Barrier;
    return takesTurn ? 1.0 : 0.0;
  };
  double total = llvm::sum_of(llvm::map_range(accesses, weigh), 0.0);
  double done = 0;
  for (Instruction *access : accesses) {
    done += weigh(access);
    schedule.emplace(first + (span * done / std::max(total, 1.0)), access);
  }
  accesses.clear();
}

/// Empty if the block is not to be reordered.
static Schedule planBlock(llvm::BasicBlock &block) {
  Schedule schedule;
  llvm::SmallVector<Instruction *> run;
  llvm::SmallVector<Instruction *> loads;
  double now = 0;
  double runStart = 0;
  double loadStart = 0;
  auto finishRun = [&] {
    spread(run, runStart - 0.5, kLdsShare * (now - runStart), schedule);
    runStart = now;
  };
  auto finishLoads = [&] {
    spread(loads, loadStart - 0.5, kLoadShare * (now - loadStart), schedule);
  };
  for (Instruction &instruction : block) {
    Role role = getRole(instruction);
    if (role == Role::Other)
      return {};
    if (role == Role::Matrix) {
      schedule.emplace(now++, &instruction);
    } else if (role == Role::Load) {
      if (loads.empty())
        loadStart = now;
      loads.push_back(&instruction);
    } else if (keepsOrder(role)) {
      if (now > runStart)
        finishRun();
      if (role == Role::Barrier)
        finishLoads();
      run.push_back(&instruction);
    }
  }
  finishRun();
  finishLoads();
  return now == 0 ? Schedule() : schedule;
}

/// Taking a load apart for another block's sake would wait for it here.
static void sinkRepacking(llvm::BasicBlock &block) {
  for (Instruction &instruction :
       llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!simt::isRepacking(instruction) || instruction.use_empty())
      continue;
    llvm::BasicBlock *target = instruction.user_back()->getParent();
    if (target != &block &&
        llvm::all_of(instruction.users(), [&](llvm::User *user) {
          return llvm::cast<Instruction>(user)->getParent() == target &&
                 !llvm::isa<llvm::PHINode>(user);
        }))
      instruction.moveBefore(target->getFirstInsertionPt());
  }
}

void interleaveMatrixWork(llvm::Function &kernel) {
  for (llvm::BasicBlock &block : kernel) {
    Schedule schedule = planBlock(block);
    if (schedule.empty())
      continue;
    sinkRepacking(block);
    reorderBlock(block, schedule);

    Role previous = Role::Arithmetic;
    for (Instruction *instruction : llvm::make_second_range(schedule)) {
      Role role = getRole(*instruction);
      if ((role == Role::Matrix) != (previous == Role::Matrix)) {
        llvm::IRBuilder<> b(instruction);
        b.CreateIntrinsic(llvm::Intrinsic::amdgcn_sched_barrier,
                          {b.getInt32(kScalarsMayCross)});
      }
      previous = role;
    }
  }
}

} // namespace tilewright::amdgpu
