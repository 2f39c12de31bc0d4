add_subdirectory(launchfile)

tilewright_library(TilewrightExecute
  SOURCES
    InterpreterTarget.cpp
  LINK TilewrightCompile TilewrightInterpreter TilewrightLaunchFile)
