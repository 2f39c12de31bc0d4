#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/CodeGen/LiveInterval.h"
#include "llvm/CodeGen/RegAllocEvictionAdvisor.h"

namespace tilewright::amdgpu {

using llvm::LiveInterval;
using llvm::MCRegister;
using llvm::RegAllocEvictionAdvisor;
using llvm::SmallVirtRegSet;

namespace {

/// Ordinary kernels take fewer, and a runaway takes ten times as many.
constexpr unsigned kSearchBudget = 4000;
constexpr unsigned kShortRangeInstructions = 16;

/// LLVM will not spill a reload or another product of spilling again. An
/// advisor cannot ask which ranges those are, but they are short.
bool canGoWithoutRegister(const LiveInterval &range) {
  return range.isSpillable() &&
         range.getSize() > kShortRangeInstructions * llvm::SlotIndex::InstrDist;
}

class BudgetedAdvisor : public RegAllocEvictionAdvisor {
public:
  BudgetedAdvisor(const llvm::MachineFunction &function,
                  const llvm::RAGreedy &allocator, bool &isSpent)
      : RegAllocEvictionAdvisor(function, allocator), isSpent(isSpent),
        standard(std::make_unique<llvm::DefaultEvictionAdvisor>(function,
                                                                allocator)) {}

  MCRegister tryFindEvictionCandidate(
      const LiveInterval &range, const llvm::AllocationOrder &order,
      uint8_t costLimit, const SmallVirtRegSet &fixed) const override {
    // Only last-chance recolouring fixes ranges, and it must not be cut short.
    if (fixed.empty() && canGoWithoutRegister(range) &&
        ++searches > kSearchBudget) {
      isSpent = true;
      return MCRegister::NoRegister;
    }
    return standard->tryFindEvictionCandidate(range, order, costLimit, fixed);
  }

  bool canEvictHintInterference(const LiveInterval &range, MCRegister hint,
                                const SmallVirtRegSet &fixed) const override {
    return standard->canEvictHintInterference(range, hint, fixed);
  }

private:
  bool &isSpent;
  std::unique_ptr<RegAllocEvictionAdvisor> standard;
  mutable unsigned searches = 0;
};

class BudgetedProvider : public llvm::RegAllocEvictionAdvisorProvider {
public:
  BudgetedProvider(llvm::LLVMContext &context, bool &isSpent)
      : RegAllocEvictionAdvisorProvider(AdvisorMode::Default, context),
        isSpent(isSpent) {}

  std::unique_ptr<RegAllocEvictionAdvisor>
  getAdvisor(const llvm::MachineFunction &function,
             const llvm::RAGreedy &allocator, llvm::MachineBlockFrequencyInfo *,
             llvm::MachineLoopInfo *) override {
    return std::make_unique<BudgetedAdvisor>(function, allocator, isSpent);
  }

private:
  bool &isSpent;
};

/// Has the identity of LLVM's own analysis, which is then not created.
struct BudgetedAnalysis : llvm::RegAllocEvictionAdvisorAnalysisLegacy {
  BudgetedAnalysis(llvm::LLVMContext &context, bool &isSpent)
      : RegAllocEvictionAdvisorAnalysisLegacy(AdvisorMode::Default) {
    Provider = std::make_unique<BudgetedProvider>(context, isSpent);
  }
};

} // namespace

AddedPass getEvictionBudget(llvm::LLVMContext &context, bool &isSpent) {
  return {"Greedy Register Allocator",
          [&] { return new BudgetedAnalysis(context, isSpent); }};
}

} // namespace tilewright::amdgpu
