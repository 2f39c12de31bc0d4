# The link graph enforces the layers. A library may link only those that are
# declared before it, in the order of the folders, and must link all that it uses.

# The backend that declares a target, or nothing for shared code.
function(tilewright_get_backend target result)
  get_target_property(folder ${target} SOURCE_DIR)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
  string(REGEX MATCH "^backends/[^/]+" backend "${folder}")
  list(REMOVE_ITEM backend backends/common)
  set(${result} "${backend}" PARENT_SCOPE)
endfunction()

# A static library would hide a missing dependency until some program happens to
# lack it, so the tests link each one whole, with only what it declares.
if(TILEWRIGHT_TESTS)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/EmptyMain.cpp" CONTENT "int main() {}\n")
  add_library(TilewrightEmptyMain OBJECT "${PROJECT_BINARY_DIR}/EmptyMain.cpp")
endif()

# tilewright_check_layers(LIBRARY dependencies...)
function(tilewright_check_layers name)
  tilewright_get_backend(${name} own_backend)
  set(dependencies ${ARGN})
  list(FILTER dependencies INCLUDE REGEX "^Tilewright")
  foreach(dependency IN LISTS dependencies)
    if(NOT TARGET ${dependency})
      message(FATAL_ERROR "${name} may not use ${dependency}, which is not declared before it")
    endif()
    tilewright_get_backend(${dependency} backend)
    if(own_backend AND backend AND NOT backend STREQUAL own_backend)
      message(FATAL_ERROR "${name} may not use ${dependency}, which belongs to another backend")
    endif()
  endforeach()

  if(TILEWRIGHT_TESTS)
    add_executable(link-${name} $<TARGET_OBJECTS:TilewrightEmptyMain>)
    target_link_libraries(link-${name} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${name}>")
    target_link_options(link-${name} PRIVATE -s)
    set_target_properties(link-${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/layers")
  endif()
endfunction()
