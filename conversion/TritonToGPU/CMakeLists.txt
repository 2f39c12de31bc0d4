tilewright_passes(TritonToGPU)

tilewright_library(TilewrightTritonToGPU
  SOURCES
    AssignLayouts.cpp
    Coalescing.cpp
    LayoutNodes.cpp
    LayoutSolver.cpp
  LINK TilewrightTTAnalysis TilewrightTTGTransforms)
