tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=AMDG)

tilewright_library(TilewrightAMDGTransforms
  SOURCES PlaceMatrixDots.cpp
  LINK TilewrightAMDG TilewrightAMDGPUChip TilewrightTTGTransforms TilewrightTTTransforms)
