tilewright_library(TilewrightCompile
  SOURCES
    Cache.cpp
    Plugin.cpp
    Stage.cpp
    Target.cpp
    codegen/CodeGen.cpp
    codegen/Linker.cpp
    driver/Compiler.cpp
    driver/IRInput.cpp
    driver/Nesting.cpp
  LINK TilewrightFrontend TilewrightTTG TilewrightTTTransforms lldELF lldCommon
       ${CMAKE_DL_LIBS})
