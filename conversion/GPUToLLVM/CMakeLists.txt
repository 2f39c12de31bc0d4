tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name GPUToLLVM)
tilewright_tablegen(Interfaces.td Interfaces.h.inc -gen-op-interface-decls)
tilewright_tablegen(Interfaces.td Interfaces.cpp.inc -gen-op-interface-defs)

tilewright_library(TilewrightGPUToLLVM
  SOURCES
    Address.cpp
    AllocateSharedMemory.cpp
    AsyncCopy.cpp
    Atomics.cpp
    Builder.cpp
    Casts.cpp
    Combiners.cpp
    ControlFlow.cpp
    ConvertLayout.cpp
    Division.cpp
    Dot.cpp
    Elementwise.cpp
    FastMath.cpp
    FloatOps.cpp
    Gather.cpp
    GlobalAccess.cpp
    Histogram.cpp
    InlineAsm.cpp
    InsertBarriers.cpp
    IntegerOps.cpp
    Interfaces.cpp
    KernelEmitter.cpp
    LineTable.cpp
    LoadStore.cpp
    LocalMemory.cpp
    Messages.cpp
    MessageSites.cpp
    PendingAccesses.cpp
    Plans.cpp
    Reduce.cpp
    Registers.cpp
    Scan.cpp
    SharedAccess.cpp
    SinkSharedLoads.cpp
    SplitAddresses.cpp
    Versions.cpp
    Views.cpp
  LINK
    TilewrightInlineMath
    TilewrightTTAnalysis
    TilewrightTTGAnalysis)
