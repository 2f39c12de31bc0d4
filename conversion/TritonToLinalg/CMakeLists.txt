tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name TritonToLinalg)

tilewright_library(TilewrightTritonToLinalg
  SOURCES
    Reductions.cpp
    TritonToLinalg.cpp
  LINK TilewrightCpuAnalysis)
