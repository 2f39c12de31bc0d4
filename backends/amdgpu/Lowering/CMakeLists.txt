tilewright_library(TilewrightAMDGPULowering
  SOURCES
    CodeGenerator.cpp
    DivergentShifts.cpp
    EvictionBudget.cpp
    FenceWaits.cpp
    Interleaving.cpp
    KernelHooks.cpp
    LaneHooks.cpp
    MathHooks.cpp
    MatrixHooks.cpp
    MemoryHooks.cpp
    NarrowDivisions.cpp
    NarrowLoads.cpp
    ScalarFences.cpp
    WaitStates.cpp
    Workarounds.cpp
  LINK TilewrightAMDG TilewrightGpuTarget)
