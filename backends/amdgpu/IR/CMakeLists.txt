tilewright_tablegen(Attributes.td Dialect dialect)
tilewright_tablegen(Attributes.td Attributes attrdef)

tilewright_library(TilewrightAMDG LINK TilewrightTT TilewrightTTG)
