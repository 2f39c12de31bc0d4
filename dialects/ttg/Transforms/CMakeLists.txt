tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=TritonGPU)

tilewright_library(TilewrightTTGTransforms
  SOURCES
    AllocateSharedMemory.cpp
    DotChains.cpp
    EraseDeadCarries.cpp
    ExplainSlowPaths.cpp
    FitTiles.cpp
    InsertBarriers.cpp
    Lookahead.cpp
    PartEmitter.cpp
    PartPlan.cpp
    PipelineCopies.cpp
    PipelineLoads.cpp
    PrefetchOperands.cpp
    ResolveWaits.cpp
    Rewriting.cpp
    SplitReduction.cpp
    SplitSinks.cpp
    SplitTiles.cpp
    StageDotOperands.cpp
    WidenWrappedLoads.cpp
  LINK TilewrightTTGAnalysis TilewrightTTTransforms)
