add_subdirectory(common)

# One folder for each kind of hardware, whose Target.h declares
# tilewright::FOLDER::registerTargets. No backend uses another.
set(includes "")
set(registrations "")
foreach(backend IN LISTS TILEWRIGHT_BACKENDS)
  add_subdirectory(${backend})
  string(APPEND includes "#include \"backends/${backend}/Target.h\"\n")
  string(APPEND registrations "${backend}::registerTargets(registry);\n")
endforeach()
file(GENERATE OUTPUT Includes.inc CONTENT "${includes}")
file(GENERATE OUTPUT Registrations.inc CONTENT "${registrations}")

get_property(libraries GLOBAL PROPERTY TILEWRIGHT_LIBRARIES)
tilewright_library(TilewrightBuiltinTargets LINK ${libraries})
