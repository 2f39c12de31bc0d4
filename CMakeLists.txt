cmake_minimum_required(VERSION 3.25)
project(Tilewright VERSION 0.1.0 LANGUAGES C CXX)

option(TILEWRIGHT_TESTS "Build the tests" ON)
option(TILEWRIGHT_UNITY "Compile in batches: quicker builds, slower edits" ON)
option(TILEWRIGHT_PYTHON_PACKAGE "Build the Python package; needs nanobind" OFF)

include(cmake/Dependencies.cmake)
include(cmake/BuildSettings.cmake)
include(cmake/Functions.cmake)

# Each folder may use only those above it.
add_subdirectory(runtime)
add_subdirectory(dialects)
add_subdirectory(conversion)
add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(tools)
add_subdirectory(capi)

if(TILEWRIGHT_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
include(cmake/Reference.cmake)
include(cmake/Install.cmake)

if(TILEWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(test)
  add_subdirectory(fuzz/parsers)
endif()
