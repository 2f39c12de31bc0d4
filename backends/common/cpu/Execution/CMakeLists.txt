tilewright_library(TilewrightCpuExecution
  SOURCES
    ChildProcess.cpp
    LauncherHeader.cpp
    LaunchImage.cpp
    MemoryFile.cpp
    NativeRun.cpp
    ObjectFigures.cpp
    RunnerSession.cpp
  LINK TilewrightRuntime TilewrightExecute)
