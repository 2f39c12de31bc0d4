tilewright_tablegen(Dialect.td Dialect.h.inc -gen-dialect-decls)
tilewright_tablegen(Dialect.td Dialect.cpp.inc -gen-dialect-defs)
tilewright_tablegen(Interfaces.td Interfaces.h.inc -gen-attr-interface-decls)
tilewright_tablegen(Interfaces.td Interfaces.cpp.inc -gen-attr-interface-defs)
tilewright_tablegen(Interfaces.td OpInterfaces.h.inc -gen-op-interface-decls)
tilewright_tablegen(Interfaces.td OpInterfaces.cpp.inc -gen-op-interface-defs)
tilewright_tablegen(Attributes.td Attributes.h.inc -gen-attrdef-decls)
tilewright_tablegen(Attributes.td Attributes.cpp.inc -gen-attrdef-defs)
tilewright_tablegen(Attributes.td Types.h.inc -gen-typedef-decls)
tilewright_tablegen(Attributes.td Types.cpp.inc -gen-typedef-defs)
tilewright_tablegen(Ops.td Ops.h.inc -gen-op-decls)
tilewright_tablegen(Ops.td Ops.cpp.inc -gen-op-defs)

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
