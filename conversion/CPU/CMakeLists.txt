tilewright_passes(CpuConversion)

tilewright_library(TilewrightCpuConversion
  SOURCES TritonToLinalg/*.cpp LinalgToLoops/*.cpp LoopsToVector/*.cpp VectorToLLVM/*.cpp
  LINK TilewrightCpuAnalysis TilewrightInlineMath TilewrightTTAnalysis)
