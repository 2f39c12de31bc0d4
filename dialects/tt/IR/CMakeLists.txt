tilewright_tablegen(Dialect.td Dialect.h.inc -gen-dialect-decls -dialect=tt)
tilewright_tablegen(Dialect.td Dialect.cpp.inc -gen-dialect-defs -dialect=tt)
tilewright_tablegen(Attributes.td Enums.h.inc -gen-enum-decls)
tilewright_tablegen(Attributes.td Enums.cpp.inc -gen-enum-defs)
tilewright_tablegen(Attributes.td Attributes.h.inc -gen-attrdef-decls)
tilewright_tablegen(Attributes.td Attributes.cpp.inc -gen-attrdef-defs)
tilewright_tablegen(Types.td Types.h.inc -gen-typedef-decls)
tilewright_tablegen(Types.td Types.cpp.inc -gen-typedef-defs)
tilewright_tablegen(Interfaces.td Interfaces.h.inc -gen-op-interface-decls)
tilewright_tablegen(Interfaces.td Interfaces.cpp.inc -gen-op-interface-defs)
tilewright_tablegen(Ops.td Ops.h.inc -gen-op-decls)
tilewright_tablegen(Ops.td Ops.cpp.inc -gen-op-defs)

tilewright_library(TilewrightTT
  SOURCES
    BlockOps.cpp
    ComputeOps.cpp
    Dialect.cpp
    ElementwiseOps.cpp
    GeneratedOps.cpp
    MathLibrary.cpp
    MathOperations.cpp
    MemoryOps.cpp
    PrintFormat.cpp
    ProgramOps.cpp
    ScalarTypes.cpp
    ShapeOps.cpp
    Types.cpp
  LINK TilewrightScalarType)
