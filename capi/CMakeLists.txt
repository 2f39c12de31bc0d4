tilewright_library(TilewrightCAPI LINK TilewrightBuiltinTargets)

# libtilewright.so is the whole compiler behind tilewright.h.
get_property(libraries GLOBAL PROPERTY TILEWRIGHT_LIBRARIES)
# The API does not offer these.
list(REMOVE_ITEM libraries TilewrightTune TilewrightTool TilewrightOptTool)
add_library(Tilewright SHARED $<TARGET_OBJECTS:TilewrightCAPI>)
target_link_libraries(Tilewright PRIVATE ${libraries})
target_include_directories(Tilewright INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" $<INSTALL_INTERFACE:include>)
target_link_options(Tilewright PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  # A sanitizer's runtime comes with the program.
  "$<$<NOT:$<CONFIG:Sanitized>>:LINKER:--no-undefined>")
set_target_properties(Tilewright PROPERTIES
  OUTPUT_NAME tilewright
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
