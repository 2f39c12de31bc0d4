tilewright_library(TilewrightAMDGPUEmulator
  SOURCES *.cpp Instructions/*.cpp Rules/*.cpp
  LINK TilewrightSupport)
