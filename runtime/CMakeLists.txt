# What a deployed kernel needs. There is no LLVM in it.
add_library(TilewrightRuntime STATIC
  Cancellation.c Pool.c Print.c System.c gpu/Cuda.c gpu/Hip.c)
target_link_libraries(TilewrightRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

set_target_properties(TilewrightRuntime PROPERTIES
  COMPILE_DEFINITIONS _GNU_SOURCE
  POSITION_INDEPENDENT_CODE ON)

# Apart, so that programs in C need no C++ library.
add_library(TilewrightScalarType STATIC ScalarType.cpp)
add_library(TilewrightBundle STATIC
  bundle/BundleFile.cpp bundle/Elements.cpp bundle/RunBundle.cpp gpu/MessageLog.cpp)
target_link_libraries(TilewrightBundle PUBLIC TilewrightRuntime TilewrightScalarType)
