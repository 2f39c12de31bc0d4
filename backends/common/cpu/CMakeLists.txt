add_subdirectory(Execution)

tilewright_library(TilewrightCpuTarget
  SOURCES CpuTarget.cpp
  LINK
    TilewrightCpuTransforms
    TilewrightLinalgToLoops
    TilewrightLoopsToVector
    TilewrightCpuExecution
    TilewrightTTTransforms
    TilewrightTritonToLinalg
    TilewrightVectorToLLVM)
