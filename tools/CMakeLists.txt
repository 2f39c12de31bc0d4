tilewright_executable(tilewright-opt
  SOURCES tilewright-opt/Main.cpp)

tilewright_executable(tilewright
  SOURCES
    tilewright/CompareCommand.cpp
    tilewright/CompileCommand.cpp
    tilewright/Flags.cpp
    tilewright/Inputs.cpp
    tilewright/Main.cpp
    tilewright/Messages.cpp
    tilewright/OptionFlags.cpp
    tilewright/RunCommand.cpp
    tilewright/TuneCommand.cpp)

# A backend that --load-backend opens takes the compiler's symbols from the tool.
set_target_properties(tilewright PROPERTIES ENABLE_EXPORTS ON)

# It gets copied to machines with a GPU, so it needs only the C library.
add_executable(tilewright-run tilewright-run/Main.cpp)
target_link_libraries(tilewright-run PRIVATE TilewrightBundle)
target_link_options(tilewright-run PRIVATE -static-libstdc++ -static-libgcc)
