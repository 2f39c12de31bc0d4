# The runner is cross-compiled into one relocatable object and embedded, so that
# running a kernel needs neither a cross compiler nor a sysroot.
find_program(TILEWRIGHT_CLANG clang HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)

set(sources
    "${CMAKE_CURRENT_SOURCE_DIR}/Cores.c"
    "${CMAKE_CURRENT_SOURCE_DIR}/Freestanding.c"
    "${CMAKE_CURRENT_SOURCE_DIR}/Ime.c"
    "${CMAKE_CURRENT_SOURCE_DIR}/Memory.c"
    "${CMAKE_CURRENT_SOURCE_DIR}/Relay.c"
    "${PROJECT_SOURCE_DIR}/runtime/Pool.c"
    "${PROJECT_SOURCE_DIR}/runtime/cpu/runner/Runner.c")
file(GLOB_RECURSE headers *.h "${PROJECT_SOURCE_DIR}/runtime/*.h")
set(object "${CMAKE_CURRENT_BINARY_DIR}/Runner.o")
add_custom_command(
  OUTPUT "${object}"
  COMMAND "${TILEWRIGHT_CLANG}" --target=riscv64-linux-gnu -march=rv64gcv
          -std=c11 -O2 -Wall -Wextra -ffreestanding -fno-stack-protector
          -nostdlibinc -nostdlib -fuse-ld=lld -r "-I${PROJECT_SOURCE_DIR}"
          ${sources} -o "${object}"
  DEPENDS ${sources} ${headers}
  VERBATIM)
tilewright_embed("${object}" Runner.inc)
