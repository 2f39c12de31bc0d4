# The compiler and its tools for a machine that has neither LLVM nor a recent C
# library. One shared library holds them, so that LLVM is in the wheel only once.

# The files and not the targets, which would bring the shared LLVM with them.
get_property(libraries GLOBAL PROPERTY TILEWRIGHT_LIBRARIES)
list(APPEND libraries TilewrightLaunch TilewrightRuntime TilewrightScalarType)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
file(GLOB llvm_archives "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
find_library(ZLIB_LIBRARY z REQUIRED)

# lld also registers every target that LLVM was built with. Empty functions in
# place of those that no backend needs keep a third of LLVM out.
set(unused_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused_targets AMDGPU NVPTX RISCV ${LLVM_NATIVE_ARCH})
foreach(target IN LISTS unused_targets)
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser Disassembler)
    string(APPEND empty_functions "extern \"C\" void LLVMInitialize${target}${part}() {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT UnusedTargets.cpp CONTENT "${empty_functions}")

add_library(TilewrightOldLibc OBJECT OldLibc.cpp)
add_library(TilewrightStandalone SHARED LeftOut.cpp "${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.cpp"
  $<TARGET_OBJECTS:TilewrightCAPI> $<TARGET_OBJECTS:TilewrightTool> $<TARGET_OBJECTS:TilewrightOptTool>)
add_dependencies(TilewrightStandalone ${libraries})
target_link_libraries(TilewrightStandalone PRIVATE
  TilewrightOldLibc
  -Wl,--start-group ${archives} $<TARGET_FILE:lldELF> $<TARGET_FILE:lldCommon> ${llvm_archives} -Wl,--end-group
  "${ZSTD_ARCHIVE}" "${ZLIB_LIBRARY}")
target_link_options(TilewrightStandalone PRIVATE
  -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/capi/exports.map"
  LINKER:--no-undefined LINKER:--gc-sections LINKER:-O2)
set_target_properties(TilewrightStandalone PROPERTIES OUTPUT_NAME tilewright-standalone)

foreach(tool tilewright tilewright-opt tilewright-run)
  add_executable(standalone-${tool} "${PROJECT_SOURCE_DIR}/tools/${tool}/Main.cpp")
  set_target_properties(standalone-${tool} PROPERTIES
    OUTPUT_NAME ${tool}
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    INSTALL_RPATH "$ORIGIN/..")
endforeach()
target_link_libraries(standalone-tilewright PRIVATE TilewrightStandalone)
target_link_libraries(standalone-tilewright-opt PRIVATE TilewrightStandalone)

target_link_libraries(standalone-tilewright-run PRIVATE TilewrightLaunch TilewrightOldLibc)
set_target_properties(standalone-tilewright-run PROPERTIES ENABLE_EXPORTS ON)
target_link_options(standalone-tilewright-run PRIVATE -static-libstdc++ -static-libgcc)
