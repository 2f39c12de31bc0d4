#ifndef TILEWRIGHT_CPU_PASSES
#define TILEWRIGHT_CPU_PASSES

include "mlir/Pass/PassBase.td"

class CpuPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::mlir::scf::SCFDialect", "::tilewright::cpu::CpuDialect"];
}

def AttachMachine : Pass<"cpu-attach-machine", "::mlir::ModuleOp"> {
  let summary = "Record the vector unit to compile for, and its microkernels";
  let description = [{
    Sets the module's `cpu.machine`. Later passes read that, so they need no options of their own,
    and IR that was printed between two of them can be compiled further.
  }];
  let options = [
    Option<"machine", "machine", "std::string", "", "A `#cpu.machine` attribute, as text">,
  ];
  let dependentDialects = ["::tilewright::cpu::CpuDialect"];
}

def LowerPointers : Pass<"cpu-lower-pointers", "::mlir::ModuleOp"> {
  let summary = "Replace pointers by byte addresses";
  let description = [{
    Expects the scalar pointer operations that `convert-triton-to-linalg` leaves. Pointer
    arithmetic becomes `index` arithmetic, loads and stores move to the `cpu` dialect, and the
    kernel becomes a `func.func`. Atomics take their pointer from a `tt.int_to_ptr`.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect", "::tilewright::cpu::CpuDialect"];
}

def Fuse : CpuPass<"cpu-fuse"> {
  let summary = "Compute tiles inside the loop nests that use them";
  let description = [{
    Index arithmetic and other cheap tiles are recomputed in each nest that needs them. An
    expensive tile is computed once: inside its only consumer, or as an extra result of its first.
    Memory accesses keep their places. `FusionPlan` has the rules.
  }];
}

def FindBounds : CpuPass<"cpu-find-bounds"> {
  let summary = "Turn bounds masks into valid sizes";
  let description = [{
    In a fused `linalg.generic`, a signed comparison of `start + index` with a value that the
    nest does not change becomes `cpu.inside index, size`. The size is computed before the nest.

    That needs a proof that `start + index` does not wrap around. Without one, the mask of an access
    is checked at run time: if it wraps, the size excludes nothing and the comparison decides.
  }];
}

def FormViews : CpuPass<"cpu-form-views"> {
  let summary = "Turn affine accesses with bounds masks into strided views";
  let description = [{
    Expects `cpu-fuse` and `cpu-find-bounds` to have run. Any other access stays a scalar
    operation in its `linalg.generic`, and may still prove contiguous along each row. A view
    whose offsets or mask may wrap around gets that condition, and its exact addresses.
  }];
}

def LegalizeArithmetic : CpuPass<"cpu-legalize-arithmetic"> {
  let summary = "Give scalar arithmetic the guarantees and freedoms that it has in Triton";
  let description = [{
    Integer division by zero gives zero, a long shift is defined, and a loop ends even if its last
    step overflows. Multiplications and additions may contract. Runs before math functions are
    expanded, whose own steps must stay as they are written.
  }];
  let options = [Option<"contract", "contract", "bool", "true",
                        "Let a multiplication and an addition round once">];
}

def ExpandAtomics : CpuPass<"cpu-expand-atomics"> {
  let summary = "Lower scalar atomics to LLVM's";
  let description = [{
    A mask becomes a branch. Floating-point addition is a compare-and-swap loop around
    `arith.addf`, so that it works for types that the machine lacks.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def PlanScratch : CpuPass<"cpu-plan-scratch"> {
  let summary = "Assign each buffer an offset in the thread's scratch area";
  let description = [{
    Buffers whose lifetimes do not meet share memory. The area's size is recorded on the function.

    The pass runs again after any pass that adds buffers. Those that have an offset keep it, and
    the new ones go behind them: once offsets are assigned, other passes are free to move the
    `cpu.scratch` operations, which then no longer mark where a lifetime starts.
  }];
}

def SplitLoops : CpuPass<"cpu-split-loops"> {
  let summary = "Split each loop nest into rows for the vector unit, and each row at its valid size";
  let description = [{
    Picks the dimension of each `scf.parallel` whose accesses are cheapest as vectors, and leaves
    `scf.for` loops around `scf.parallel` loops over that dimension and, optionally, over the
    rows. Both are split where bounds masks change, so that the main part has no masks. The last
    part, in which they are all false, mostly folds away. Reductions that share an operand
    between rows take four rows at a time. A nest that cannot be vectorized becomes `scf.for`
    loops alone.
  }];
  let options = [Option<"remarks", "remarks", "bool", "false", "Report loops that stay scalar">];
}

def SplitWraps : CpuPass<"cpu-split-wraps"> {
  let summary = "Split rows where a modulo wraps, so that its accesses are contiguous";
  let description = [{
    Expects the rows of `cpu-split-loops`. Between two multiples of `n`, `(start + i) / n` is
    constant and `(start + i) % n` is linear. A row that has those, and would gather or scatter,
    becomes a loop over such runs, which are found at run time.
  }];
}

def WidenOffsets : CpuPass<"cpu-widen-offsets"> {
  let summary = "Compute the linear offsets of a row in 64 bits, where they do not wrap";
  let description = [{
    Expects the rows of `cpu-split-wraps`. A 32-bit `start + i * stride` jumps where it wraps
    around, so the vectorizer would gather. This pass rewrites it in 64 bits. Unless value ranges
    rule out a wrap, it checks for one at run time, and then runs a scalar copy of the loop.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def PrefetchRuns : Pass<"cpu-prefetch-runs", "::mlir::ModuleOp"> {
  let summary = "Prefetch one page ahead of each loop that walks through contiguous memory";
  let description = [{
    A one-dimensional tile is a run of memory that the next program most likely continues, and
    hardware prefetchers stop at the end of a page. If several outermost loops walk the same run,
    the one with the most work prefetches, since it best hides the wait. The rows of a
    two-dimensional tile are not prefetched.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // TILEWRIGHT_CPU_PASSES
