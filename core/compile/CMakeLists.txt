tilewright_library(TilewrightCompile
  SOURCES *.cpp codegen/*.cpp driver/*.cpp
  LINK TilewrightFrontend TilewrightTTG TilewrightTTTransforms lldELF lldCommon ${CMAKE_DL_LIBS})
