# Stand-ins for the GPU drivers. Tests name them in TILEWRIGHT_*_LIBRARY.
add_library(StandInCuda SHARED Inputs/StandInCuda.cpp)
add_library(StandInHip SHARED Inputs/StandInHip.cpp)
target_link_libraries(StandInHip PRIVATE TilewrightAMDGPUEmulator)
add_dependencies(tilewright-unittests StandInCuda StandInHip)
