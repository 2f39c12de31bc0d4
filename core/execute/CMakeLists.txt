add_subdirectory(launchfile)

tilewright_library(TilewrightExecute
  SOURCES
    Device.cpp
    InterpreterDevice.cpp
    InterpreterTarget.cpp
  LINK TilewrightCompile TilewrightInterpreter TilewrightLaunchFile)
