tilewright_tablegen(Dialect.td Dialect dialect)
tilewright_tablegen(Interfaces.td Interfaces attr-interface)
tilewright_tablegen(Interfaces.td OpInterfaces op-interface)
tilewright_tablegen(Attributes.td Attributes attrdef)
tilewright_tablegen(Attributes.td Types typedef)
tilewright_tablegen(Ops.td Ops op)

tilewright_library(TilewrightTTG LINK TilewrightTT)
