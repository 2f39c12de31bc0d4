#include "conversion/GPUToLLVM/Interfaces.h"

#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/ttg/Analysis/Plans.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "conversion/GPUToLLVM/Interfaces.cpp.inc"

namespace tilewright::simt {

static void emit(KernelEmitter &e, tt::GetProgramIdOp op) {
  e.set(op, e.target.getProgramId(e.b, op.getAxisAsInt()));
}

static void emit(KernelEmitter &e, tt::GetNumProgramsOp op) {
  e.set(op, e.target.getNumPrograms(e.b, op.getAxisAsInt()));
}

static void emit(KernelEmitter &e, mlir::gpu::BarrierOp op) {
  e.target.emitBarrier(e.b, op->hasAttr(ttg::kSharedOnlyAttr) ? Fence::Shared
                                                              : Fence::All);
}

/// The axis analysis has already made use of an assumption.
static void emit(KernelEmitter & /*e*/, mlir::LLVM::AssumeOp /*op*/) {}

void registerOperationModels(mlir::DialectRegistry &registry) {
  ttg::registerScratchModels(registry);
  attachEmitters<mlir::scf::SCFDialect, mlir::scf::ForOp, mlir::scf::WhileOp,
                 mlir::scf::IfOp>(registry);
  attachEmitters<mlir::gpu::GPUDialect, mlir::gpu::BarrierOp>(registry);
  attachEmitters<mlir::LLVM::LLVMDialect, mlir::LLVM::AssumeOp>(registry);
  attachEmitters<tt::TTDialect, tt::GetProgramIdOp, tt::GetNumProgramsOp,
                 tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp, tt::AtomicCASOp,
                 tt::ReduceOp, tt::ScanOp, tt::GatherOp, tt::HistogramOp,
                 tt::PrintOp, tt::AssertOp, tt::ElementwiseInlineAsmOp>(
      registry);
  attachEmitters<ttg::TritonGPUDialect, ttg::ConvertLayoutOp, ttg::LocalAllocOp,
                 ttg::LocalStoreOp, ttg::LocalLoadOp, ttg::MemDescIndexOp,
                 ttg::MemDescSubsliceOp, ttg::AsyncCopyOp, ttg::AsyncCommitOp,
                 ttg::AsyncWaitOp, ttg::SpillAllocOp, ttg::SpillStoreOp,
                 ttg::SpillLoadOp>(registry);
}

} // namespace tilewright::simt
