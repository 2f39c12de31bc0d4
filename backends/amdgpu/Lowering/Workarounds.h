// The passes that work around faults of LLVM's AMDGPU code generator. A
// machine pass names the pass that it precedes, and fails if that one is gone.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "core/compile/codegen/CodeGen.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

namespace tilewright::amdgpu {

/// LLVM 22 divides integers of up to 24 bits in floating point. Past 22 bits
/// and a sign, the quotient can come out one too large. This makes those
/// divisions take the full 32-bit expansion.
void widenNarrowDivisions(llvm::Function &kernel);

/// LLVM 22 merges an 8- or 16-bit buffer load with its only use if that extends
/// the sign, and forgets what the load must come before. This gives each load
/// that a write follows in its block a second use, which costs no instruction.
void pinNarrowLoads(llvm::BasicBlock &block);

/// LLVM 22 puts `llvm.arithmetic.fence` of a uniform float in a scalar
/// register, and then fails if the vector unit computes that float. A fence has
/// done its work once instructions are selected, so this pass makes it a copy.
void removeScalarFences(llvm::MachineFunction &function);

/// LLVM 22 selects `s_lshlN_add_u32` even for values that differ between lanes.
/// It usually moves them to the vector unit afterwards, but for a few in a row
/// it reads the first lane instead. This pass moves them all, before that.
void repairDivergentShifts(llvm::MachineFunction &function);

/// A fence becomes "soft" waits, which LLVM deletes where it believes that
/// nothing is in flight. LLVM 22 is wrong about that in two places: it does not
/// count a `buffer_wbl2`, and it decides before it has seen what comes round a
/// loop. This pass turns the soft waits in those places into ordinary ones.
void pinFenceWaits(llvm::MachineFunction &function);

/// Some pairs of dependent instructions must be a number of wait states apart,
/// and the hardware does not check that. LLVM 22 pads most of them. This pass
/// runs afterwards, and pads those that it misses:
///
/// - a wide buffer store with a scalar offset, whose data is overwritten;
/// - two different MFMAs on one accumulator;
/// - a result that needs 20 wait states, as LLVM looks back over only 19;
/// - a pair with a branch between, as LLVM measures only one of the paths;
/// - a pair of which one is inline assembly.
void completeWaitStates(llvm::MachineFunction &function, const Chip &chip);

/// The passes above that run inside the code generator, each in its place.
llvm::SmallVector<AddedPass> getWorkarounds(const Chip &chip);

/// Where registers run short in one long block, LLVM's allocator tries every
/// pair of registers for each value that it might evict, which can take over
/// half a minute. This lets it search as it likes for a while, and then has
/// long live ranges split or spilled without a search, and sets `isSpent`.
AddedPass getEvictionBudget(llvm::LLVMContext &context, bool &isSpent);

/// LLVM installs no headers of its AMDGPU target, so the passes know opcodes
/// and registers by name. Ends the process if LLVM no longer has the opcode.
unsigned findMachineOpcode(const llvm::TargetInstrInfo &instructions,
                           llvm::StringRef name);

} // namespace tilewright::amdgpu
