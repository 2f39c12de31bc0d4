add_subdirectory(compare)
add_subdirectory(tune)
