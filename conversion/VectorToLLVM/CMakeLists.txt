tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name VectorToLLVM)

tilewright_library(TilewrightVectorToLLVM
  SOURCES
    ConvertCpuToLLVM.cpp
    LowerAccesses.cpp
    LowerKernelAbi.cpp
  LINK TilewrightCpuAnalysis)
