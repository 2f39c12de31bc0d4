# Everything that TableGen writes. Libraries wait for it, so a generated header
# can be included from anywhere.
add_custom_target(tilewright-generated)

# Compiles a target's sources in batches, each from one folder. Neighbours
# include and instantiate the same templates, which is most of their cost.
function(tilewright_batch_sources name)
  if(NOT TILEWRIGHT_UNITY)
    return()
  endif()
  set(batch_size 10)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(LENGTH sources_in_${folder} count)
    list(APPEND sources_in_${folder} "${source}")
    math(EXPR batch "${count} / ${batch_size}")
    set_source_files_properties("${source}" PROPERTIES
                                UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()

# tilewright_library(NAME [SOURCES patterns...] [LINK libraries...])
# By default, the sources are those of the current folder.
function(tilewright_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LINK")
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES *.cpp)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_library(${name} STATIC ${sources})
  tilewright_check_layers(${name} ${ARG_LINK})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} MLIR LLVM)
  target_precompile_headers(${name} REUSE_FROM TilewrightPrecompiled)
  tilewright_batch_sources(${name} ${sources})
  add_dependencies(${name} tilewright-generated)
  set_property(GLOBAL APPEND PROPERTY TILEWRIGHT_LIBRARIES ${name})
endfunction()

# tilewright_executable(NAME SOURCES files... [LINK libraries...])
# Links every library that has been declared so far.
function(tilewright_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LINK")
  get_property(libraries GLOBAL PROPERTY TILEWRIGHT_LIBRARIES)
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${libraries} ${ARG_LINK})
  target_precompile_headers(${name} REUSE_FROM TilewrightPrecompiled)
  tilewright_batch_sources(${name} ${ARG_SOURCES})
endfunction()

# tilewright_run_tablegen(TARGET INPUT.td OUTPUT flags...)
# Makes TARGET write OUTPUT to the build tree's twin of the current folder.
function(tilewright_run_tablegen parent input output)
  set(path "${CMAKE_CURRENT_BINARY_DIR}/${output}")
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(
    OUTPUT "${path}"
    COMMAND "${MLIR_TBLGEN}" ${ARGN} "-I${PROJECT_SOURCE_DIR}" ${includes}
            "${CMAKE_CURRENT_SOURCE_DIR}/${input}" --write-if-changed
            -o "${path}" -d "${path}.d"
    DEPENDS "${input}"
    DEPFILE "${path}.d"
    VERBATIM)
  file(RELATIVE_PATH relative "${PROJECT_BINARY_DIR}" "${path}")
  string(MAKE_C_IDENTIFIER "generate-${relative}" target)
  add_custom_target(${target} DEPENDS "${path}")
  add_dependencies(${parent} ${target})
endfunction()

# tilewright_tablegen(INPUT.td NAME KIND flags...)
# Generates NAME.h.inc and NAME.cpp.inc, for a KIND such as `op` or `attrdef`.
function(tilewright_tablegen input name kind)
  tilewright_run_tablegen(tilewright-generated "${input}" ${name}.h.inc -gen-${kind}-decls ${ARGN})
  tilewright_run_tablegen(tilewright-generated "${input}" ${name}.cpp.inc -gen-${kind}-defs ${ARGN})
endfunction()

# Generates Passes.h.inc from Passes.td, with a function registerGROUPPasses.
function(tilewright_passes group)
  tilewright_run_tablegen(tilewright-generated Passes.td Passes.h.inc -gen-pass-decls -name=${group})
endfunction()

# tilewright_embed(FILE OUTPUT)
# Writes FILE's bytes as a string literal to OUTPUT, for a source to #include.
function(tilewright_embed input output)
  cmake_path(ABSOLUTE_PATH input)
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  set(path "${CMAKE_CURRENT_BINARY_DIR}/${output}")
  add_custom_command(
    OUTPUT "${path}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${path}"
            -P "${script}"
    DEPENDS "${input}" "${script}"
    VERBATIM)
  file(RELATIVE_PATH relative "${PROJECT_BINARY_DIR}" "${path}")
  string(MAKE_C_IDENTIFIER "embed-${relative}" target)
  add_custom_target(${target} DEPENDS "${path}")
  add_dependencies(tilewright-generated ${target})
endfunction()
