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
  SOURCES
    Frontend.cpp
    KernelArguments.cpp
    KernelLookup.cpp
    eval/Assignment.cpp
    eval/Attribute.cpp
    eval/Bindings.cpp
    eval/Branch.cpp
    eval/Call.cpp
    eval/CarriedValues.cpp
    eval/Collection.cpp
    eval/Definition.cpp
    eval/Describe.cpp
    eval/Expression.cpp
    eval/Import.cpp
    eval/ImportState.cpp
    eval/Interpreter.cpp
    eval/Iterator.cpp
    eval/Loop.cpp
    eval/Match.cpp
    eval/Module.cpp
    eval/ModuleSearch.cpp
    eval/Names.cpp
    eval/Operator.cpp
    eval/Raise.cpp
    eval/SkippedAccess.cpp
    eval/SkippedCode.cpp
    eval/SkippedImports.cpp
    eval/SkippedObjects.cpp
    eval/Speculation.cpp
    eval/Statement.cpp
    eval/Structure.cpp
    eval/Unknown.cpp
    eval/Wrapper.cpp
    native/Blocks.cpp
    native/Combiners.cpp
    native/Dot.cpp
    native/Elementwise.cpp
    native/Library.cpp
    native/Memory.cpp
    native/Native.cpp
    native/Program.cpp
    native/Python.cpp
    native/Shapes.cpp
    native/Text.cpp
    python/Ast.cpp
    python/Lexer.cpp
    python/Number.cpp
    python/ParseAtom.cpp
    python/ParseCompoundStatement.cpp
    python/ParseExpression.cpp
    python/ParsePattern.cpp
    python/ParseSimpleStatement.cpp
    python/Parser.cpp
    python/SourceFile.cpp
    tensor/Arithmetic.cpp
    tensor/Broadcast.cpp
    tensor/Cast.cpp
    tensor/DType.cpp
    tensor/Promotion.cpp
    tensor/RangeLoop.cpp
    tensor/TensorBuilder.cpp
  LINK TilewrightSupport)
