# The built-in Python modules. Sources.inc pairs each path with its text.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS
     RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/library" "library/*.py")
set(entries "")
foreach(module IN LISTS modules)
  string(MAKE_C_IDENTIFIER "${module}" name)
  tilewright_embed("library/${module}" "${name}.inc")
  string(APPEND entries
         "{\"${module}\",\n#include \"core/frontend/${name}.inc\"\n},\n")
endforeach()
file(GENERATE OUTPUT Sources.inc CONTENT "${entries}")

tilewright_library(TilewrightFrontend
  SOURCES *.cpp eval/*.cpp native/*.cpp python/*.cpp tensor/*.cpp
  LINK TilewrightSupport)
