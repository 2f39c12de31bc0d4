#ifndef TILEWRIGHT_TTG_PASSES
#define TILEWRIGHT_TTG_PASSES

include "mlir/Pass/PassBase.td"

class TTG_Pass<string name> : Pass<"ttg-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::tilewright::ttg::TritonGPUDialect"];
}

def NumStages : Option<"numStages", "num-stages", "unsigned", "2",
    "The pipeline stages of a loop that does not state its own">;
def MaxStages : Option<"maxStages", "max-stages", "unsigned", "4",
    "The most stages that any loop gets">;
def LineBytes : Option<"lineBytes", "line-bytes", "unsigned", "128",
    "The bytes that shared memory reads in a cycle">;

def SetWorkgroup : TTG_Pass<"set-workgroup"> {
  let summary = "Record the size of a workgroup, and check given layouts";
  let description = [{
    Sets the module's `ttg.num-warps` and `ttg.threads-per-warp`, which later
    passes read. A module that states its own number of warps keeps it. Layouts
    that came with the input must fit the workgroup, and must agree across
    views, reductions and dots.
  }];
  let options = [
    Option<"numWarps", "num-warps", "int32_t", "4", "Warps in a workgroup">,
    Option<"warpSize", "warp-size", "int32_t", "64", "Lanes in a warp">,
    Option<"maxGridLanes", "max-grid-lanes", "int64_t", "0",
           "The most lanes along one axis of a grid, which bounds program ids">,
    Option<"needsLayouts", "needs-layouts", "bool", "false",
           "Refuse a tensor that has no layout">,
  ];
}

def PlaceScalarDots : TTG_Pass<"place-scalar-dots"> {
  let summary = "Lay out the dots that got no matrix instruction";
  let description = [{
    Each lane computes a block of the result with scalar multiply-adds. The
    operands are first widened to i32, f32 or f64, so the products are exact.
  }];
}

def StageDotOperands : TTG_Pass<"stage-dot-operands"> {
  let summary = "Take the operands of dots through swizzled shared memory";
  let description = [{
    Replaces the conversion to a dot's operand with a buffer whose layout is
    free of bank conflicts. The result of an earlier dot stays in registers when
    it is already in the right lanes. An operand that a loop does not change is
    read before the loop, unless it would take too many registers.

    A long dot of scalar multiply-adds becomes a loop over windows of K.
  }];
  let options = [LineBytes];
}

def ExpandSchedules : TTG_Pass<"expand-schedules"> {
  let summary = "Pipeline loops by schedules that are given as attributes";
  let description = [{
    Runs the expander that all pipelining passes share, so that a schedule can
    be tried without writing a pass. It takes each `scf.for` that has
    `ttg.stages`, with or without layouts.

    | attribute | on | meaning | default |
    | --- | --- | --- | --- |
    | `ttg.stages` | the loop | The number of stages. | |
    | `ttg.unroll` | the loop | The steps in one trip of the main loop. | 1 |
    | `ttg.epilogue` | the loop | The steps that follow the main loop. | 0 |
    | `ttg.stage` | an operation | Its stage. | 0 |
    | `ttg.order` | an operation | Its place in a step. Equal ones keep their order. | 0 |
    | `ttg.branch` | an operation | A branch predicates it, instead of masks. | |
  }];
}

def PipelineLoads : TTG_Pass<"pipeline-loads"> {
  let summary = "Load a later iteration's tiles during this iteration's dot";
  let description = [{
    With N stages, a load runs N - 1 iterations ahead of its use, and its tile
    waits in registers. Shared memory holds one tile whatever N is. The loop's
    `tt.num_stages` overrides the option, and extends the pass to loads that
    feed no dot. A loop that writes global memory is left alone.

    No load runs that the loop would not have run.
  }];
  let options = [NumStages, MaxStages];
}

def PipelineCopies : TTG_Pass<"pipeline-copies"> {
  let summary = "Copy later iterations' tiles straight into shared memory";
  let description = [{
    This schedule is for targets with asynchronous copies. With N stages, a
    buffer that a loop fills from a load becomes a ring of N slots, and the copy
    runs N - 1 iterations ahead. That takes one barrier in each iteration, and no
    registers for the tiles.

    The load must pad with zero, and move whole words that stay together in the
    buffer. Other loads are left for `ttg-pipeline-loads`.
  }];
  let options = [NumStages, MaxStages];
}

def PrefetchOperands : TTG_Pass<"prefetch-operands"> {
  let summary = "Read a dot's operands from shared memory one slice of K early";
  let description = [{
    This schedule is for kernels with too few resident warps to hide each other's
    waits. In a pipelined loop with one dot, the dot is divided into slices along
    K. Each slice is read from shared memory during the product of the one
    before, and the next tiles are stored during the last products. It takes the
    place of `ttg-pipeline-loads` for that loop, and needs registers for up to
    three slices.
  }];
  let options = [NumStages];
}

def EraseDeadCarries : TTG_Pass<"erase-dead-carries"> {
  let summary = "Remove loop-carried values that only feed their own next value";
  let description = [{
    MLIR's canonicalization does not see that such a cycle is dead. This pass
    breaks the cycle, and canonicalization should follow it to remove the rest.
  }];
}

def FitTiles : TTG_Pass<"fit-tiles"> {
  let summary = "Lay out and pipeline a kernel so that it fits the chip";
  let description = [{
    What a kernel needs of registers and shared memory is known only once its
    tensors have layouts, but tiles are best split before they do. So this pass
    makes *attempts*. Each one copies the kernel, splits its tiles if it has
    to, runs `layout-pipelines`, stages the operands of dots, pipelines the
    loops, and estimates the result. An attempt takes milliseconds, while code
    that spills can take minutes to compile.

    If the first attempt does not fit, the next ones try these, in order:

    1. splitting dots along K, which saves shared memory;
    2. fewer pipeline stages;
    3. ever smaller subtiles, while they add less work than spilling would;
    4. if shared memory is still short, all of that again with the operands of
       dots in registers.

    A remark says what was chosen. Last, if few warps will be resident and
    registers are left, one more attempt prefetches the operands of dots.
  }];
  let options = [
    ListOption<"layoutPipelines", "layout-pipelines", "::mlir::OpPassManager",
               "The pipelines that, run in order, give every tensor a layout">,
    NumStages,
    Option<"mayShrink", "may-shrink", "bool", "true",
           "If off, a first attempt that does not fit is an error">,
    Option<"hasAsyncCopies", "async-copies", "bool", "false",
           "Whether the chip copies from global to shared memory by itself">,
    Option<"prefetchesOperands", "prefetch-operands", "bool", "false",
           "Whether the chip can gain from `ttg-prefetch-operands`">,
    Option<"sharedBytes", "shared-bytes", "unsigned", "65536",
           "The most shared memory that a workgroup may have">,
    Option<"sharedPoolBytes", "shared-pool-bytes", "unsigned", "65536",
           "The shared memory of a compute unit, for all its workgroups">,
    LineBytes,
    Option<"registerFile", "register-file", "unsigned", "512",
           "The registers of one lane of a SIMD, for all its warps">,
    Option<"registerGranule", "register-granule", "unsigned", "1",
           "A warp's registers are allocated in multiples of this">,
    Option<"maxRegisters", "max-registers", "unsigned", "256",
           "The most registers that a warp may have">,
    Option<"generalRegisters", "general-registers", "unsigned", "256",
           "How many of those every instruction can use; the rest are spare">,
    Option<"minWarpsPerSimd", "min-warps-per-simd", "unsigned", "0",
           "The warps that must fit on a SIMD together">,
    Option<"maxWarpsPerSimd", "max-warps-per-simd", "unsigned", "16",
           "The most warps that a SIMD can hold">,
  ];
}

def SplitTiles : TTG_Pass<"split-tiles"> {
  let summary = "Compute large tiles as a loop over subtiles";
  let description = [{
    Expects tensors without layouts. It splits three kinds of computation:

    - The stores between two barriers, with all that leads to them. They are
      split along the axes that shrink their computation most, until no subtile
      is larger than `subtile-bits`.
    - A reduction whose operand is still too large, along its own axis.
    - A dot whose operands are larger than `operand-bits`, along K.

    If one subtile reads elements that another writes, an early store could
    overwrite a later input. The results then wait in a spill buffer until all
    have been computed, and a second loop stores them. Stores that may overlap
    each other get one such loop each, so that they keep their order.
  }];
  let options = [
    Option<"subtileBits", "subtile-bits", "int64_t", "0",
           "The most bits in a subtile; 0 sets no limit">,
    Option<"operandBits", "operand-bits", "int64_t", "0",
           "The most bits in a dot's A and B together; 0 sets no limit">,
    Option<"slicesDots", "slice-dots", "bool", "false",
           "Slice a dot's operands in registers, instead of making a loop">,
  ];
  let dependentDialects = ["::tilewright::ttg::TritonGPUDialect",
                           "::mlir::gpu::GPUDialect"];
}

def ExplainSlowPaths : TTG_Pass<"explain-slow-paths"> {
  let summary = "Say in remarks why a dot or an access is slower than it could be";
  let description = [{
    Reports dots that got no matrix instruction, and loads and stores that move
    less at a time than their lanes hold. It changes nothing.
  }];
}

def WidenWrappedLoads : TTG_Pass<"widen-wrapped-loads"> {
  let summary =
      "Keep loads through `(start + range) % n` wide when the sign is unknown";
  let description = [{
    Remainders of consecutive dividends are consecutive too, except where a
    signed dividend is a negative multiple of `n`. There the remainder is 0,
    where the sequence would have `-n`. This pass makes the load use the
    unbroken sequence, so that it can be wide. A branch then loads the right
    value for those elements, and is taken only if some dividend is negative.
  }];
}

def ResolveWaits : TTG_Pass<"resolve-waits"> {
  let summary = "Turn the tokens of each wait into a number of groups";
  let description = [{
    Hardware waits until all but the last `num` groups of copies have finished.
    This pass sets `num` to the fewest groups that are committed, on any path,
    between a group that the wait names and the wait. A `num` that is given
    stays, but it is an error if it is larger than that.
  }];
}

def AllocateSharedMemory : TTG_Pass<"allocate-shared-memory"> {
  let summary = "Place buffers and scratch memory in shared memory";
  let description = [{
    Gives each `ttg.local_alloc`, and each operation that needs scratch memory, a
    `ttg.shared_range` of offset and bytes. Buffers that are never live together
    share their bytes. The module's `ttg.shared` is the total.

    Layout conversions, reductions, scans and gathers can work in rounds, so they
    make do with the room that is left. What does not fit in `capacity` is an
    error. So is a buffer that enters or leaves its function, and one that is
    still in use when a loop allocates it again.
  }];
  let options = [
    Option<"capacity", "capacity", "unsigned", "65536",
           "The most bytes that a program may have">
  ];
}

def InsertBarriers : TTG_Pass<"insert-barriers"> {
  let summary = "Keep warps from racing on memory";
  let description = [{
    Expects shared memory to be allocated, and learns what each operation reads
    and writes from its declared memory effects. Puts a `gpu.barrier` marked
    `ttg.shared_only` between a write and a later access to the same bytes, and
    between a read and a later write, around loops too.

    A full barrier goes between two accesses to global memory that must keep
    their order, unless their addresses are proven to differ or one thread makes
    both.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}

#endif // TILEWRIGHT_TTG_PASSES
