tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=TritonGPU)

tilewright_library(TilewrightTTGTransforms
  SOURCES
    AllocateSharedMemory.cpp
    DotChains.cpp
    EraseDeadCarries.cpp
    ExpandSchedules.cpp
    ExplainSlowPaths.cpp
    FitTiles.cpp
    InsertBarriers.cpp
    PipelineCopies.cpp
    PipelineLoads.cpp
    PlaceScalarDots.cpp
    PrefetchOperands.cpp
    ResolveWaits.cpp
    Rewriting.cpp
    Schedule.cpp
    ScheduleExpander.cpp
    SetWorkgroup.cpp
    SplitReduction.cpp
    SplitRoots.cpp
    SplitTiles.cpp
    StageBuilder.cpp
    StageDotOperands.cpp
    SubtileEmitter.cpp
    SubtilePlan.cpp
    ValueVersions.cpp
    WidenWrappedLoads.cpp
  LINK TilewrightTTGAnalysis TilewrightTTTransforms)
