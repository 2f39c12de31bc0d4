# What `cmake --install` and the .deb hold. python/CMakeLists.txt lists the wheel's files.

# The tools and the library find LLVM where it was when they were built.
set_target_properties(tilewright tilewright-opt Tilewright PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)

include(CMakePackageConfigHelpers)

set_target_properties(TilewrightRuntime PROPERTIES EXPORT_NAME Runtime)
target_include_directories(TilewrightRuntime INTERFACE $<INSTALL_INTERFACE:include/tilewright>)
install(TARGETS tilewright tilewright-opt tilewright-run DESTINATION bin)
install(TARGETS Tilewright TilewrightRuntime EXPORT Tilewright DESTINATION lib)

install(FILES capi/tilewright.h DESTINATION include)
# Backends include the compiler's headers by their paths in the source tree.
foreach(folder backends/common core dialects conversion runtime)
  install(DIRECTORY "${folder}/" "${PROJECT_BINARY_DIR}/${folder}/"
          DESTINATION "include/tilewright/${folder}"
          FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
endforeach()
# For cross builds, which must compile the runtime themselves.
install(FILES runtime/Cancellation.c runtime/Pool.c runtime/Print.c runtime/System.c
        DESTINATION share/tilewright/runtime)
install(DIRECTORY docs/ DESTINATION share/doc/tilewright)

set(package lib/cmake/Tilewright)
configure_file(cmake/TilewrightConfig.cmake.in TilewrightConfig.cmake @ONLY)
write_basic_package_version_file(TilewrightConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT Tilewright NAMESPACE Tilewright:: FILE TilewrightTargets.cmake DESTINATION "${package}")
install(FILES "${PROJECT_BINARY_DIR}/TilewrightConfig.cmake"
              "${PROJECT_BINARY_DIR}/TilewrightConfigVersion.cmake"
        DESTINATION "${package}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tilewright)
set(CPACK_PACKAGE_CONTACT "The Tilewright developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Triton kernel compiler for AMD and NVIDIA GPUs, RISC-V vectors and the host")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Compiles, runs and checks kernels written in the Triton language.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm22, rocm-device-libs, qemu-user (>= 1:7.2)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, mlir-22-tools")
include(CPack)
