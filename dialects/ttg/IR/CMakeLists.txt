tilewright_tablegen(Dialect.td Dialect dialect)
tilewright_tablegen(Interfaces.td Interfaces attr-interface)
tilewright_tablegen(Interfaces.td OpInterfaces op-interface)
tilewright_tablegen(Attributes.td Attributes attrdef)
tilewright_tablegen(Attributes.td Types typedef)
tilewright_tablegen(Ops.td Ops op)

tilewright_library(TilewrightTTG
  SOURCES
    Attributes.cpp
    Buffers.cpp
    Dialect.cpp
    LayoutRules.cpp
    Layouts.cpp
    LinearLayout.cpp
    Ops.cpp
    Swizzle.cpp
  LINK TilewrightTT)
