# One folder for each kind of hardware. No backend uses another.
add_subdirectory(common)
add_subdirectory(amdgpu)
add_subdirectory(nvptx)
add_subdirectory(riscv)
add_subdirectory(host)

tilewright_library(TilewrightBuiltinTargets
  SOURCES
    BuiltinTargets.cpp
  LINK TilewrightAMDGPU TilewrightHost TilewrightNVPTX TilewrightRiscv)
