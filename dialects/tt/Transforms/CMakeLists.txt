add_subdirectory(InlineMath)

tilewright_passes(Triton)

tilewright_library(TilewrightTTTransforms
  SOURCES
    Canonicalize.cpp
    CarryOffsets.cpp
    CheckKernel.cpp
    Combine.cpp
    ExpandBlockAccesses.cpp
    ExpandDerivedOps.cpp
    ExpandDotScaled.cpp
    ExpandMapElementwise.cpp
    ExpandMath.cpp
    ExpandSmallFloats.cpp
    GuardEndlessLoops.cpp
    InlineCalls.cpp
    LoopBounds.cpp
    MakeStepsPositive.cpp
    Pipeline.cpp
    StructureControlFlow.cpp
    TileBuilder.cpp
    UnrollLoops.cpp
  LINK TilewrightInlineMath TilewrightTTAnalysis)
