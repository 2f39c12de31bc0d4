cmake_minimum_required(VERSION 3.25)
project(Toy LANGUAGES C CXX)

find_package(Tilewright 0.1 REQUIRED COMPONENTS Backend)

# Generates C++ from Toy.td, as the target MLIRToyIncGen.
include_directories(SYSTEM ${Tilewright_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}")
add_mlir_dialect(Toy toy)

add_library(toy MODULE Device.cpp PrefixSum.cpp Target.cpp)
add_dependencies(toy MLIRToyIncGen)
target_link_libraries(toy PRIVATE Tilewright::Backend)
