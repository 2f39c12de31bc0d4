// Single accesses to global memory through a 64-bit pointer, with their cache
// modifier. They are aligned to their own size.

#pragma once

#include "conversion/GPUToLLVM/TargetHooks.h"

namespace tilewright::simt {

/// Who must see the memory as the access does: the whole GPU for `.cg`, and
/// the system for `.wt` and `.cv`. The other modifiers are only hints.
std::optional<tt::MemSyncScope> getCoherenceScope(tt::CacheModifier cache);

Value *loadGlobal(Builder &b, TargetHooks &target, llvm::Type *type,
                  Value *pointer, tt::CacheModifier cache, bool isVolatile);

void storeGlobal(Builder &b, TargetHooks &target, Value *value, Value *pointer,
                 tt::CacheModifier cache);

} // namespace tilewright::simt
