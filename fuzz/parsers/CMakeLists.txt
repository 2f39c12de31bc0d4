# libFuzzer harnesses, built only on request: scripts/fuzz-parsers does that.
# Each compiles its parser again with instrumentation, and takes everything else
# from the ordinary libraries, so no second build of the project is needed.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

# parser_fuzzer(NAME HARNESS SOURCES patterns... LINK libraries...)
function(parser_fuzzer name harness)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "SOURCES;LINK")
  list(TRANSFORM ARG_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB sources ${ARG_SOURCES})
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${harness} ${sources})
  target_compile_options(fuzz-${name} PRIVATE -O1 ${sanitizers})
  # A library's batch may hold the parser too. The first definition wins.
  target_link_options(fuzz-${name} PRIVATE ${sanitizers}
                      LINKER:--allow-multiple-definition)
  target_link_libraries(fuzz-${name} PRIVATE ${ARG_LINK} LLVM)
endfunction()

parser_fuzzer(python PythonFuzzer.cpp SOURCES core/frontend/python/*.cpp)
parser_fuzzer(launch LaunchFuzzer.cpp
  SOURCES core/execute/launchfile/GridExpression.cpp core/execute/launchfile/JsonReader.cpp
          core/execute/launchfile/LaunchFile.cpp
  LINK TilewrightCpuExecution)
parser_fuzzer(npy NpyFuzzer.cpp
  SOURCES core/execute/launchfile/Npy.cpp
  LINK TilewrightLaunchFile)
parser_fuzzer(code-object CodeObjectFuzzer.cpp
  SOURCES backends/amdgpu/Emulator/CodeObject.cpp
  LINK TilewrightAMDGPUEmulator)
parser_fuzzer(cache CacheFuzzer.cpp
  SOURCES core/compile/Cache.cpp core/execute/launchfile/JsonReader.cpp core/evaluate/tune/Outcome.cpp
  LINK TilewrightLaunchFile)
parser_fuzzer(bundle BundleFuzzer.cpp
  SOURCES runtime/bundle/BundleFile.cpp
  LINK TilewrightScalarType)
