// What our passes over LLVM's machine code share. LLVM installs no headers of
// its AMDGPU target, so they know opcodes and registers by name.

#pragma once

#include "core/compile/codegen/CodeGen.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

namespace tilewright::amdgpu {

/// Returns whether it changed the function. It must keep the blocks and edges.
using MachineTransform = std::function<bool(llvm::MachineFunction &)>;

/// A pass that runs just before LLVM's pass `before`. `--print-ir-after` knows
/// it as `name`.
AddedPass makeMachinePass(llvm::StringRef name, llvm::StringRef before,
                          MachineTransform transform);

/// Ends the process if LLVM no longer has the opcode.
unsigned findMachineOpcode(const llvm::TargetInstrInfo &instructions,
                           llvm::StringRef name);

} // namespace tilewright::amdgpu
