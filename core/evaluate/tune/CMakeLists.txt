tilewright_library(TilewrightTune
  SOURCES
    Outcome.cpp
    Space.cpp
    Tuner.cpp
  LINK TilewrightCompare)
