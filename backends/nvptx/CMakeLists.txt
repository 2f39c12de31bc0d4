add_subdirectory(IR)
add_subdirectory(Transforms)
add_subdirectory(Lowering)

tilewright_library(TilewrightNVPTX
  SOURCES Compile.cpp Ptx.cpp Run.cpp Target.cpp
  LINK TilewrightBundle TilewrightGpuTarget TilewrightNVGTransforms TilewrightNVPTXLowering)
