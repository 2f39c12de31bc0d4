get_property(archives GLOBAL PROPERTY TILEWRIGHT_LIBRARIES)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
list(JOIN archives "," archives)

tilewright_library(TilewrightOptTool
  SOURCES tilewright-opt/Tool.cpp
  LINK TilewrightBuiltinTargets)
tilewright_library(TilewrightTool
  SOURCES
    tilewright/CompareCommand.cpp
    tilewright/CompileCommand.cpp
    tilewright/Flags.cpp
    tilewright/Inputs.cpp
    tilewright/Messages.cpp
    tilewright/OptionFlags.cpp
    tilewright/RunCommand.cpp
    tilewright/Tool.cpp
    tilewright/TuneCommand.cpp
    tilewright/Upstream.cpp
  LINK TilewrightBuiltinTargets TilewrightTune)

# A backend that --load-backend opens takes the compiler's symbols from the tool.
# So the tools keep and export them all, even those that nothing built in uses.
foreach(tool tilewright tilewright-opt)
  tilewright_executable(${tool} SOURCES ${tool}/Main.cpp)
  set_target_properties(${tool} PROPERTIES ENABLE_EXPORTS ON)
  target_link_options(${tool} PRIVATE "LINKER:--whole-archive,${archives},--no-whole-archive")
endforeach()

# It gets copied to other machines, so it needs only the C library.
add_executable(tilewright-run tilewright-run/Main.cpp)
target_link_libraries(tilewright-run PRIVATE TilewrightLaunch)
# The library of a CPU kernel calls the runtime in the tool.
set_target_properties(tilewright-run PROPERTIES ENABLE_EXPORTS ON)
target_link_options(tilewright-run PRIVATE -static-libstdc++ -static-libgcc)
