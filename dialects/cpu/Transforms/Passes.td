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

def ExpandReductions : Pass<"cpu-expand-reductions", "::mlir::ModuleOp"> {
  let summary = "Rewrite reductions in terms of those that vector units do well";
  let description = [{
    Works on Triton IR. A loop may add each tile to a carried one, which is only summed afterwards.
    That sum moves into the loop, which then carries just the totals.

    An `argmax` or an `argmin` becomes a search for the extreme value, and
    then one for the first position that holds it. A sum whose mask keeps one position reads only
    that one.

    To reduce many rows of a register or two, one after another, is slow: each takes an instruction
    that combines lanes. Such a reduction becomes a series of steps, each of which combines four
    neighbours. Those are loaded as the fields of a segment, so all the rows share the lanes.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::tilewright::cpu::CpuDialect"];
}

def UnrollTaps : Pass<"cpu-unroll-taps", "::mlir::ModuleOp"> {
  let summary = "Unroll a loop of a few trips that only adds loaded tiles to a carried one";
  let description = [{
    Works on Triton IR. The taps of a stencil are often written as loops over `range(3)`. Unrolled,
    they fuse into one loop nest, so their sum does not pass through scratch for each tap.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def NarrowIntegers : Pass<"cpu-narrow-integers", "::mlir::ModuleOp"> {
  let summary = "Compute on narrow data in the narrowest type that is exact";
  let description = [{
    Works on Triton IR. Kernels widen bytes to 32 bits before they compute on them, which takes four
    times the registers. Where value ranges show that a result fits 8 or 16 bits, this pass computes
    it in that type, and widens it afterwards.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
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
    Fusing a tile's computation into its user saves storing the tile. Index
    arithmetic and other cheap tiles are computed again in each loop nest that
    needs them. An expensive tile is computed only once: inside its user if it
    has one, and otherwise as an extra result of its first user. Stores are not
    moved. `FusionPlan` has the rules.
  }];
  let options = [Option<"loads", "loads", "bool", "false",
                        "Also move a load into its one user, if no write comes between">];
}

def FuseSiblings : CpuPass<"cpu-fuse-siblings"> {
  let summary = "Join elementwise nests of one shape that read the same tiles";
  let description = [{
    `cpu-fuse` gives a nest one main result, so the values and the indices of an `argmax`, or the
    tiles that a loop carries, each get a nest of their own. This pass joins such neighbours into one
    nest with several results. What they have in common is then loaded and computed once.
  }];
}

def FindBounds : CpuPass<"cpu-find-bounds"> {
  let summary = "Turn bounds masks into valid sizes";
  let description = [{
    A mask such as `start + index < n` only says where the valid part of a row
    ends. In a fused `linalg.generic`, this pass finds each signed comparison of
    `start + index` with a value that is the same throughout the loop nest. It
    computes the valid size before the nest, and replaces the comparison with
    `cpu.inside index, size`.

    That is only right if `start + index` does not wrap around. Where the pass
    cannot prove it, the code tests for a wrap at run time. If there is one, the
    size becomes the whole row, and the original comparison decides.
  }];
}

def FormViews : CpuPass<"cpu-form-views"> {
  let summary = "Turn affine accesses with bounds masks into strided views";
  let description = [{
    Expects `cpu-fuse` and `cpu-find-bounds` to have run. Any other access stays
    a scalar operation in its `linalg.generic`, where the vectorizer may still
    find that it is contiguous along each row.

    If the offsets or the mask of a view may wrap around, the view also gets a
    run-time test for that, and a region that computes each address exactly.

    An operand of a product also becomes a view if its indices are clamped, as
    in `rows % m`, but only in the part that no store needs.
  }];
}

def InterleaveViews : CpuPass<"cpu-interleave-views"> {
  let summary = "Join the strided views that are the fields of the same records";
  let description = [{
    A kernel may read the even and the odd elements of a row with two loads, and write them with two
    stores. Such views become one, with the field as a new first dimension, so that one segment
    access can serve them all. `cpu-fuse` should run again afterwards.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def ReshapeViews : CpuPass<"cpu-reshape-views"> {
  let summary = "Give a view the shape that its tile is reshaped to or from";
  let description = [{
    A reshape needs its tile in scratch. If it only splits dimensions of a loaded view, or joins
    dimensions for a stored one, the view can have the finer shape itself. That is so for `tl.split`
    of neighbours, and for `tl.interleave`, unless a mask may end between two neighbours.
    `cpu-fuse` should run again afterwards.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def FlattenDivisions : CpuPass<"cpu-flatten-divisions"> {
  let summary = "Undo the division of a flat index into a row and a column";
  let description = [{
    A stencil often finds its pixel as `y = i // w` and `x = i % w`, and then reads from
    `(y + 1) * w + x - 1`. That is just `i + w - 1`, which is contiguous across the ends of the rows.
    Comparisons of `y` become bounds on `i`, and those of `x` take one multiplication in place of
    the division. The code tests at run time that the rows do follow each other, and that nothing
    wraps around. Otherwise it runs the original loop.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def UnrollShortLoops : CpuPass<"cpu-unroll-short-loops"> {
  let summary = "Unroll a loop over a few neighbours, so that the lanes run across the rows";
  let description = [{
    Unrolls the loop of an `scf.parallel` that `cpu.unrolled` names, or else a short last loop whose
    accesses then become segments. A loop whose index is divided by a small constant, as in the
    `k // 2` that unpacks 4-bit values, is unrolled by that constant.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def LegalizeArithmetic : CpuPass<"cpu-legalize-arithmetic"> {
  let summary = "Give scalar arithmetic the guarantees and freedoms that it has in Triton";
  let description = [{
    LLVM leaves some cases undefined that Triton kernels rely on. After this
    pass, integer division by zero gives zero, a shift by the type's width or
    more has a defined result, and a loop ends even if its last step overflows.
    The pass also allows multiplications and additions to be fused.

    It must run before math functions are expanded, because their steps must not
    be fused.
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

def Outline : Pass<"cpu-outline", "::mlir::ModuleOp"> {
  let summary = "Move each matrix product to a function";
  let description = [{
    Products that differ only in their operands share one private function, so it is compiled once.
    In a function of its own, a product's hot loop also has all the registers to itself. A constant
    stays in the function if all its callers agree on it.

    In an unrolled loop of dots, the code from one product to the next repeats too, and shares a
    function in the same way.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::func::FuncDialect"];
}

def PlanScratch : Pass<"cpu-plan-scratch", "::mlir::ModuleOp"> {
  let summary = "Assign each buffer an offset in the thread's scratch area";
  let description = [{
    Buffers whose lifetimes do not meet share memory. The area's size is recorded on the kernel.
    A function from `cpu-outline` gets its buffers from its callers, through one more argument.

    It must follow every pass that adds buffers, and precede those that move `cpu.scratch`
    operations, which mark where lifetimes start.
  }];
  let dependentDialects = ["::tilewright::cpu::CpuDialect"];
}

def SplitLoops : CpuPass<"cpu-split-loops"> {
  let summary = "Split each loop nest into rows for the vector unit, and each row at its valid size";
  let description = [{
    Chooses, for each `scf.parallel`, the dimension along which its accesses are
    cheapest as vectors. That dimension becomes the *row*. The result is an
    `scf.parallel` along the row, and optionally over the rows, inside `scf.for`
    loops over the other dimensions.

    Both dimensions of that loop are split where a bounds mask changes its
    value. The main part then needs no masks. In the last part all masks are
    false, so most of it folds away.

    A reduction in which the rows share an operand handles four rows at a time.
    So does a transposition, whose stores then write four neighbours each.
    A nest that cannot be vectorized becomes only `scf.for` loops.
  }];
  let options = [Option<"remarks", "remarks", "bool", "false", "Report loops that stay scalar">];
}

def SplitWraps : CpuPass<"cpu-split-wraps"> {
  let summary = "Split rows where a modulo wraps, so that its accesses are contiguous";
  let description = [{
    Expects the rows that `cpu-split-loops` makes. Between two multiples of `n`,
    `(start + i) / n` is constant and `(start + i) % n` rises by one. If a row
    would need a gather or a scatter because of such an expression, it becomes a
    loop over the pieces between those multiples, which are found at run time.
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
    The next program most likely reads the memory that follows a one-dimensional
    tile, but hardware prefetchers stop at the end of a page. So the loop over
    such a tile prefetches one page ahead. If several outermost loops read the
    same tile, the one that does the most work prefetches, because it hides the
    wait best. The rows of a two-dimensional tile are not prefetched.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // TILEWRIGHT_CPU_PASSES
