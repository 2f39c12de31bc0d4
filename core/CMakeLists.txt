configure_file(Version.h.in Version.h @ONLY)

# Each folder may use only those above it.
add_subdirectory(support)
add_subdirectory(frontend)
add_subdirectory(interpreter)
add_subdirectory(compile)
add_subdirectory(execute)
add_subdirectory(evaluate)
