tilewright_tablegen(Dialect.td Dialect dialect -dialect=tt)
tilewright_tablegen(Attributes.td Enums enum)
tilewright_tablegen(Attributes.td Attributes attrdef)
tilewright_tablegen(Types.td Types typedef)
tilewright_tablegen(Interfaces.td Interfaces op-interface)
tilewright_tablegen(Ops.td Ops op)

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
