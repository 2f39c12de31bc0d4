tilewright_library(TilewrightGpuTarget
  SOURCES Device.cpp DeviceLibrary.cpp GpuTarget.cpp
  LINK TilewrightGPUToLLVM TilewrightExecute TilewrightTritonToGPU TilewrightTTTransforms)
