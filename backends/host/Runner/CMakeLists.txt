# The runner is embedded, so that the tools and the library need no file beside
# them. It takes none of the build's flags: a sanitizer would catch its faults.
set(sources Pool.c System.c cpu/runner/Process.c cpu/runner/Runner.c)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/runtime/")
list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/Main.c")
file(GLOB_RECURSE headers "${PROJECT_SOURCE_DIR}/runtime/*.h")
set(program "${CMAKE_CURRENT_BINARY_DIR}/runner")
# A kernel for an old processor, which cannot round, calls libm.
add_custom_command(
  OUTPUT "${program}"
  COMMAND "${CMAKE_C_COMPILER}" -std=c11 -O2 -Wall -Wextra -D_GNU_SOURCE -pthread
          -rdynamic -s "-I${PROJECT_SOURCE_DIR}" ${sources}
          -Wl,--no-as-needed -lm -ldl -o "${program}"
  DEPENDS ${sources} ${headers}
  VERBATIM)
tilewright_embed("${program}" Runner.inc)
