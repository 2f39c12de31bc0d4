find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# With Python's stable ABI, one build serves 3.10 and every later release.
add_library(_native MODULE Arguments.cpp Errors.cpp Kernel.cpp Module.cpp Specializer.cpp)
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(_native PRIVATE Python::Module TilewrightStandalone)
set_target_properties(_native PROPERTIES
  PREFIX ""
  SUFFIX .abi3.so
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH "$ORIGIN")
