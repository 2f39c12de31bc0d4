tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=TritonToGPU)

tilewright_library(TilewrightTritonToGPU
  SOURCES
    AssignLayouts.cpp
    Coalescing.cpp
    LayoutNodes.cpp
    LayoutSolver.cpp
  LINK TilewrightTTAnalysis TilewrightTTGTransforms)
