# What a deployed kernel needs. There is no LLVM in it.
add_library(TilewrightRuntime STATIC Cancellation.c OpenMp.c Pool.c Print.c System.c)
target_link_libraries(TilewrightRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

set_target_properties(TilewrightRuntime PROPERTIES
  COMPILE_DEFINITIONS _GNU_SOURCE
  POSITION_INDEPENDENT_CODE ON)

# Apart, so that programs in C need no C++ library.
add_library(TilewrightScalarType STATIC ScalarType.cpp)
set(sources
  AddressIndex.cpp
  KernelCall.cpp
  Launch.cpp
  Messages.cpp
  WriteJournal.cpp
  bundle/BundleFile.cpp
  bundle/NpyWriter.cpp
  bundle/Results.cpp
  bundle/RunBundle.cpp
  cpu/Copies.cpp
  cpu/Kernel.cpp
  cuda/Driver.cpp
  gpu/Copies.cpp
  gpu/Driver.cpp
  gpu/Kernel.cpp
  gpu/MessageLog.cpp
  hip/Driver.cpp)
add_library(TilewrightLaunch STATIC ${sources})
tilewright_batch_sources(TilewrightLaunch ${sources})
target_link_libraries(TilewrightLaunch
  PUBLIC TilewrightRuntime TilewrightScalarType ${CMAKE_DL_LIBS})
