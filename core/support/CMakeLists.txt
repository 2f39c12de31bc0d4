tilewright_library(TilewrightSupport
  SOURCES
    Cancellation.cpp
    CrashReport.cpp
    Elements.cpp
    Error.cpp
    Files.cpp
    FloatBits.cpp
    InputFiles.cpp
    Options.cpp
    OutputFiles.cpp
    Promises.cpp
    Specialization.cpp
    Spelling.cpp
  LINK TilewrightLaunch TilewrightTT)
