// Splits addresses into a base that all lanes share and a 32-bit offset, in one
// of three ways. Each is exact wherever the pointers on the way may point, and
// whatever a masked lane holds.
//
//  - If the lanes' own steps are small by their bits, the base takes all other
//    steps in 64 bits.
//  - An access through an argument with `pointer_range = 32` lies within 2 GiB
//    of that argument. So the base is 2 GiB below it, and all steps are summed
//    modulo 2^32. That costs a loop one addition for each access.
//  - If no lane is masked, the warp's lowest address is in the buffer too. In a
//    loop a scalar offset follows that one, and the lanes' offsets stay fixed.

#pragma once

#include "conversion/GPUToLLVM/KernelEmitter.h"

namespace tilewright::simt {

/// Splits the `addresses` of one load or store, which are registers of
/// `pointers` and start accesses of `bytes` each. There is no result for one
/// that needs 64 bits in each lane, or is cheaper that way.
SmallVector<std::optional<BufferAccess>, 0>
splitAddresses(KernelEmitter &e, mlir::Value pointers,
               ArrayRef<Value *> addresses, ArrayRef<Value *> masks,
               unsigned bytes, bool isLoad);

} // namespace tilewright::simt
