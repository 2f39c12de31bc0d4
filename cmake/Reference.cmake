# Writes the reference of every dialect and pass from their TableGen files, to
# docs/dialects/NAME.md and docs/passes/FOLDER.md in the build tree.
add_custom_target(tilewright-reference)
add_dependencies(tilewright-opt tilewright-reference)

# tilewright_reference_page(INPUT.td PAGE flags...)
function(tilewright_reference_page input page)
  tilewright_run_tablegen(tilewright-reference "${input}" "docs/${page}" ${ARGN})
  cmake_path(GET page PARENT_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/docs/${folder}")
  if(NOT SKBUILD)
    install(FILES "${PROJECT_BINARY_DIR}/docs/${page}"
            DESTINATION "share/doc/tilewright/${folder}")
  endif()
endfunction()

file(GLOB_RECURSE definitions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     dialects/*.td conversion/*.td core/*.td backends/*.td)
foreach(input IN LISTS definitions)
  cmake_path(GET input PARENT_PATH folder)
  file(READ "${input}" text)
  if(input MATCHES "/Passes\\.td$")
    string(REPLACE "/Transforms" "" page "${folder}")
    string(REPLACE "/" "-" page "${page}")
    tilewright_reference_page("${input}" "passes/${page}.md" -gen-pass-doc)
  elseif(text MATCHES ": Dialect {[^}]*let name = \"([a-z_]+)\"")
    set(dialect "${CMAKE_MATCH_1}")
    # Where a dialect has operations, Ops.td includes all of its other files.
    if("${folder}/Ops.td" IN_LIST definitions)
      set(input "${folder}/Ops.td")
    endif()
    tilewright_reference_page("${input}" "dialects/${dialect}.md"
                              -gen-dialect-doc "-dialect=${dialect}")
  endif()
endforeach()
