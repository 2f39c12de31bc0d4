tilewright_passes(NVG)

tilewright_library(TilewrightNVGTransforms
  SOURCES PlaceMatrixDots.cpp RequestOccupancy.cpp
  LINK TilewrightNVG TilewrightTTGTransforms TilewrightTTTransforms)
