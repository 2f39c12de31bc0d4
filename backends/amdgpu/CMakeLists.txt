tilewright_library(TilewrightAMDGPUChip SOURCES Chip.cpp)

add_subdirectory(Emulator)
add_subdirectory(IR)
add_subdirectory(Transforms)
add_subdirectory(Lowering)

tilewright_library(TilewrightAMDGPU
  SOURCES Device.cpp Profile.cpp Target.cpp
  LINK
    TilewrightAMDGPUEmulator
    TilewrightAMDGPULowering
    TilewrightAMDGTransforms
    TilewrightExecute
    TilewrightGpuTarget
    TilewrightLaunch)
