#ifndef TILEWRIGHT_TT_PASSES_TD
#define TILEWRIGHT_TT_PASSES_TD

include "mlir/Pass/PassBase.td"

class TT_Pass<string name> : Pass<name, "::mlir::ModuleOp">;

def StructureControlFlow : TT_Pass<"tt-structure-control-flow"> {
  let summary = "Turn branches between blocks into `scf.if` and `scf.while`";
  let description = [{
    An early `return` arrives as a branch. Afterwards every region has a single
    block, so helpers can be inlined anywhere and no backend meets a branch.
  }];
}

def InlineCalls : TT_Pass<"tt-inline-calls"> {
  let summary = "Inline every call into the kernel, and delete the helpers";
  let description = [{
    Expects helpers of one block. `noinline` is a hint about code size that is
    not followed. Recursion is an error.
  }];
}

def ExpandBlockAccesses : TT_Pass<"tt-expand-block-accesses"> {
  let summary = "Turn block pointers and descriptors into tensors of pointers";
  let description = [{
    Each becomes a base, a shape, strides and offsets, which pass through control
    flow as separate scalars. Each access computes its own pointers and mask.

    A target whose hardware takes descriptors can keep them in the `ttir` stage,
    and run this pass again later for those that it has not replaced.
  }];
  let options = [
    Option<"keepDescriptors", "keep-descriptors", "bool", "false",
           "Expand only block pointers">,
  ];
}

def MakeStepsPositive : TT_Pass<"tt-make-steps-positive"> {
  let summary = "Make every `scf.for` count upwards";
  let description = [{
    In the input, a signed loop with a negative step counts down, as Python's
    `range` does, and a step of zero makes no trips. Afterwards, each loop that
    makes a trip has a positive step. A loop whose step is proved positive stays
    as it is.
  }];
}

def ExpandMapElementwise : TT_Pass<"tt-expand-map-elementwise"> {
  let summary = "Turn the scalar code of `tt.map_elementwise` into tile code";
  let description = [{
    Both sides of a branch run, and a select picks between them. A loop runs
    until it has ended for every element. Memory accesses are masked to the
    elements that would have reached them.
  }];
}

def ExpandDerivedOps : TT_Pass<"tt-expand-derived-ops"> {
  let summary = "Rewrite operations that others can express";
  let description = [{
    Spares every backend `tt.cat`, `tt.approx_divf`, atomic loads, stores and
    polls, grid dependencies, rounded integer divisions, `ub.poison`, the newer
    spellings of barriers and cache hints, and these operations of `math`:
    `clampf`, `ipowi`, `sincos`, `isnan`, `isinf`, `isfinite` and `isnormal`. A
    `.cv` load, which must fetch its value again each time, becomes volatile.
    A float goes to an unsigned i8 or i16 through i32, so a negative one wraps.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}

def Combine : TT_Pass<"tt-combine"> {
  let summary = "Canonicalize, and do each computation on its smallest shape";
  let description = [{
    Besides canonicalizing, this pass moves splats and broadcasts after the
    elementwise operations that use them, so that those work on fewer elements.
    It folds an addition into a dot's accumulator, removes loop-carried values
    that never change, and turns branches in the regions of reductions and scans
    into selects. It never merges pointer additions, since the sum of their
    offsets could wrap around.
  }];
}

def Canonicalize : TT_Pass<"tt-canonicalize"> {
  let summary = "MLIR's `canonicalize`, made safe for loops with extreme bounds";
  let description = [{
    Use this in every stage. MLIR 22 miscounts a constant loop whose span or
    step does not fit the signed type, and may then delete it.
  }];
}

def UnrollLoops : TT_Pass<"tt-unroll-loops"> {
  let summary = "Unroll each loop by its `tt.loop_unroll_factor`";
}

def GuardEndlessLoops : TT_Pass<"tt-guard-endless-loops"> {
  let summary = "Fail the launch rather than enter a loop that cannot end";
  let description = [{
    If the condition of a `while` loop is the same in every iteration, the loop
    either never runs or never ends. This pass adds an assertion that the
    condition is false. It expects `tt-combine` to have removed the loop-carried
    values that never change.
  }];
}

def CheckKernel : TT_Pass<"tt-check-kernel"> {
  let summary = "Refuse input that is valid MLIR but is not a Triton kernel";
  let description = [{
    Checks signatures, types, tensor sizes, dialects and library calls once, so
    that every backend can rely on them.
  }];
}

def ExpandDotScaled : TT_Pass<"tt-expand-dot-scaled"> {
  let summary = "Turn `tt.dot_scaled` into scaling and a plain `tt.dot`";
  let description = [{
    For targets with no scaled matrix instruction. The dot is in bf16 where that
    holds every scaled operand exactly, and otherwise in fp32.
  }];
}

def CarryOffsets : TT_Pass<"tt-carry-offsets"> {
  let summary = "Carry one scalar offset through a loop, not a whole tile";
  let description = [{
    If a loop moves every element of a pointer or integer tile by the same
    amount, it carries the total of those amounts instead, and adds that to the
    initial tile. The tile's strides then stay visible inside the loop, and only
    a scalar changes. A value that the loop never changes is used directly.

    A tile in registers is cheap to update, so with `tiles-in-registers` only
    addresses gain. Those are advanced by addition, so a tile that the loop
    subtracts from is left alone. And since each scalar update then takes the
    place of one instruction, it gets its amount's source line, not the loop's.
  }];
  let options = [
    Option<"tilesInRegisters", "tiles-in-registers", "bool", "false",
           "The target updates a tile in registers, and not by a loop over memory">];
}

def ExpandSmallFloats : TT_Pass<"tt-expand-small-floats"> {
  let summary = "Carry bf16 and the 8-bit floats as integers";
  let description = [{
    For hardware that lacks these types. Elementwise arithmetic decodes its
    operands, computes in f32 and encodes the result; conversions round once,
    from the source type. Every other operation is taken to move bits, and only
    has its types replaced, wherever they occur. So dots, float atomics and
    prints must already be in another type, and are errors if they are not.

    No `tt.fp_to_fp` remains, whatever its types.

    A format that the hardware can convert, but not compute on, is carried as
    integers too. Only its `arith.extf` and `arith.truncf` with f32 remain. If
    the hardware converts only vectors, run the pass again after vectorizing,
    with `only-scalars`. An LLVM intrinsic keeps the types of its operands.
  }];
  let options = [
    Option<"f16", "f16", "bool", "false", "Carry f16 as i16 too">,
    ListOption<"converted", "converted", "std::string",
               "Which of f16 and bf16 the hardware converts to and from f32">,
    Option<"onlyScalars", "only-scalars", "bool", "false",
           "Expand only operations on scalars, and replace no types">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect"];
}

def ExpandMath : TT_Pass<"tt-expand-math"> {
  let summary = "Replace math functions by inline, branch-free arithmetic";
  let description = [{
    Left to LLVM, `exp` and its relatives become one library call for each
    element. This pass expands the `math` dialect, `arith.remf`,
    `tt.extern_elementwise` and the other arithmetic of `tt` into straight-line
    code that vectorizes, on scalars, vectors and tensors alike. Of `math`, only
    absf, absi, ceil, copysign, ctlz, ctpop, cttz, floor, fma and sqrt remain.
    Floats narrower than f32 are computed in f32.

    Conversions from floats to integers become saturating, with 0 for NaN.
  }];
  let options = [
    Option<"avoidTruncation", "avoid-truncation", "bool", "false",
           "Convert floats to integers without a truncating instruction">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect"];
}

#endif
