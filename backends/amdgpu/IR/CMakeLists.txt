tilewright_tablegen(Attributes.td Dialect dialect)
tilewright_tablegen(Attributes.td Attributes attrdef)

tilewright_library(TilewrightAMDG
  SOURCES Dialect.cpp MatrixInstructions.cpp
  LINK TilewrightTT TilewrightTTG)
