add_subdirectory(Execution)

tilewright_library(TilewrightCpuTarget
  SOURCES CpuTarget.cpp
  LINK
    TilewrightCpuTransforms
    TilewrightCpuConversion
    TilewrightCpuExecution
    TilewrightTTTransforms)
