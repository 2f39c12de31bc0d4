tilewright_passes(CpuTransforms)

tilewright_library(TilewrightCpuTransforms
  SOURCES
    AttachMachine.cpp
    ExpandAtomics.cpp
    FindBounds.cpp
    FormViews.cpp
    Fuse.cpp
    LegalizeArithmetic.cpp
    LowerPointers.cpp
    PlanScratch.cpp
    PrefetchRuns.cpp
    SplitLoops.cpp
    SplitWraps.cpp
    WidenOffsets.cpp
  LINK TilewrightCpuAnalysis TilewrightTTTransforms)
