add_subdirectory(IR)
add_subdirectory(Transforms)
add_subdirectory(Lowering)

tilewright_library(TilewrightNVPTX
  SOURCES Device.cpp Profile.cpp Ptx.cpp Target.cpp
  LINK TilewrightGpuTarget TilewrightLaunch TilewrightNVGTransforms TilewrightNVPTXLowering)
