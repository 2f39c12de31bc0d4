include "mlir/Pass/PassBase.td"

def AllocateSharedMemory : Pass<"allocate-shared-memory", "::mlir::ModuleOp"> {
  let summary = "Place buffers and scratch memory in shared memory";
  let description = [{
    Gives each `ttg.local_alloc`, and each operation that moves data between
    warps, a `ttg.shared_range` of offset and bytes. Buffers that are never live
    together share their bytes. The module's `ttg.shared` is the total.

    Layout conversions, reductions, scans and gathers can work in rounds, so they
    make do with the room that is left. What does not fit in `capacity` is an error.
  }];
  let options = [
    Option<"capacity", "capacity", "unsigned", "65536",
           "The most bytes that a program may have">
  ];
}

def InsertBarriers : Pass<"insert-barriers", "::mlir::ModuleOp"> {
  let summary = "Keep warps from racing on memory";
  let description = [{
    Expects shared memory to be allocated. Puts a `gpu.barrier` marked
    `ttg.shared_only` between a write and a later access to the same bytes, and
    between a read and a later write, around loops too.

    A full barrier goes between two accesses to global memory that must keep
    their order (see `AccessOrder.h`), unless their addresses are proven to
    differ or one thread makes both.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
}
