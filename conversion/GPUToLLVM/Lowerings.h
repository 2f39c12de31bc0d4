// The lowering of each built-in operation. Interfaces.cpp attaches the `emit`
// functions to their operations.

#pragma once

#include "conversion/GPUToLLVM/KernelEmitter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::simt {

// Each of these returns false if `op` is not of its kind.
bool emitIntegerOp(KernelEmitter &e, mlir::Operation *op);
bool emitFloatOp(KernelEmitter &e, mlir::Operation *op);
bool emitCastOp(KernelEmitter &e, mlir::Operation *op);
bool emitViewOp(KernelEmitter &e, mlir::Operation *op);
bool emitDotOp(KernelEmitter &e, mlir::Operation *op);

/// Emits the kernel's body, twice if usual grids allow wider accesses.
void emitVersions(KernelEmitter &e, tt::FuncOp kernel);

// ControlFlow.cpp
void emit(KernelEmitter &e, mlir::scf::ForOp op);
void emit(KernelEmitter &e, mlir::scf::WhileOp op);
void emit(KernelEmitter &e, mlir::scf::IfOp op);

/// Groups the registers of `pointers` into runs of at most `maxBits` that are
/// contiguous, aligned, and under one value of `mask`.
SmallVector<RegisterGroup> groupAccesses(KernelEmitter &e, mlir::Value pointers,
                                         mlir::Value mask, unsigned maxBits);

// LoadStore.cpp and Atomics.cpp
void emit(KernelEmitter &e, tt::LoadOp op);
void emit(KernelEmitter &e, tt::StoreOp op);
void emit(KernelEmitter &e, tt::AtomicRMWOp op);
void emit(KernelEmitter &e, tt::AtomicCASOp op);

// LocalMemory.cpp
void emit(KernelEmitter &e, ttg::LocalAllocOp op);
void emit(KernelEmitter &e, ttg::LocalStoreOp op);
void emit(KernelEmitter &e, ttg::LocalLoadOp op);
void emit(KernelEmitter &e, ttg::MemDescIndexOp op);
void emit(KernelEmitter &e, ttg::MemDescSubsliceOp op);

// Spills.cpp
void emit(KernelEmitter &e, ttg::SpillAllocOp op);
void emit(KernelEmitter &e, ttg::SpillStoreOp op);
void emit(KernelEmitter &e, ttg::SpillLoadOp op);

// AsyncCopy.cpp
void emit(KernelEmitter &e, ttg::AsyncCopyOp op);
void emit(KernelEmitter &e, ttg::AsyncCommitOp op);
void emit(KernelEmitter &e, ttg::AsyncWaitOp op);

// Each of these has a file of its own.
void emit(KernelEmitter &e, ttg::ConvertLayoutOp op);
void emit(KernelEmitter &e, tt::ReduceOp op);
void emit(KernelEmitter &e, tt::ScanOp op);
void emit(KernelEmitter &e, tt::GatherOp op);
void emit(KernelEmitter &e, tt::HistogramOp op);
void emit(KernelEmitter &e, tt::ElementwiseInlineAsmOp op);

// Messages.cpp
void emit(KernelEmitter &e, tt::PrintOp op);
void emit(KernelEmitter &e, tt::AssertOp op);

} // namespace tilewright::simt
