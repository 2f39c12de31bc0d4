tilewright_tablegen(Attributes.td Dialect dialect)
tilewright_tablegen(Attributes.td Attributes attrdef)

tilewright_library(TilewrightNVG LINK TilewrightTT TilewrightTTG)
