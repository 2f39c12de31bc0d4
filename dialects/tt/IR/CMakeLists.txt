tilewright_tablegen(Dialect.td Dialect dialect -dialect=tt)
tilewright_tablegen(Attributes.td Enums enum)
tilewright_tablegen(Attributes.td Attributes attrdef)
tilewright_tablegen(Types.td Types typedef)
tilewright_tablegen(Interfaces.td Interfaces op-interface)
tilewright_tablegen(Ops.td Ops op)

tilewright_library(TilewrightTT LINK TilewrightScalarType)
