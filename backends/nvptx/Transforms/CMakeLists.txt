tilewright_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=NVG)

tilewright_library(TilewrightNVGTransforms
  SOURCES PlaceMatrixDots.cpp RequestOccupancy.cpp
  LINK TilewrightNVG TilewrightTTGTransforms TilewrightTTTransforms)
