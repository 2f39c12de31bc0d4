tilewright_library(TilewrightInterpreter
  SOURCES
    AddressSpace.cpp
    Combining.cpp
    Dot.cpp
    Elementwise.cpp
    Interpreter.cpp
    MathFunctions.cpp
    MemoryAccess.cpp
    Printing.cpp
    Rearrange.cpp
  LINK TilewrightSupport)
