tilewright_library(TilewrightLaunchFile
  SOURCES
    CommandLineValues.cpp
    Fill.cpp
    GridExpression.cpp
    JsonReader.cpp
    LaunchData.cpp
    LaunchFile.cpp
    LaunchWriter.cpp
    Npy.cpp
  LINK TilewrightLaunch TilewrightSupport)
