find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS "*Test.cpp")
tilewright_executable(tilewright-unittests
  SOURCES ${unit_tests}
  LINK GTest::gmock GTest::gtest_main)
add_subdirectory(runtime)

# A plug-in with a microkernel of its own. It takes its symbols from the tool.
add_library(packed-backend MODULE backends/common/cpu/PackedBackend.cpp)
target_precompile_headers(packed-backend REUSE_FROM TilewrightPrecompiled)
add_dependencies(packed-backend tilewright-generated)

# scripts/test makes a virtual environment with NumPy and pytest here.
find_program(TILEWRIGHT_PYTHON python3
  HINTS "${PROJECT_BINARY_DIR}/venv/bin" "${PROJECT_SOURCE_DIR}/build/venv/bin"
             REQUIRED NO_CACHE)
find_program(TILEWRIGHT_LIT lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
configure_file(lit.site.cfg.in lit.site.cfg @ONLY)

add_test(NAME unit COMMAND tilewright-unittests --gtest_brief=1)
add_test(NAME lit COMMAND "${TILEWRIGHT_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}")
add_test(
  NAME kernels
  COMMAND "${TILEWRIGHT_PYTHON}" -m pytest -q -n auto test/kernels
          "--tool=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tilewright"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
