tilewright_library(TilewrightCpuExecution
  SOURCES
    ChildProcess.cpp
    CpuDevice.cpp
    GuardedKernel.cpp
    LauncherHeader.cpp
    LaunchImage.cpp
    MemoryFile.cpp
    ObjectFigures.cpp
    RunnerSession.cpp
  LINK TilewrightLaunch TilewrightExecute)
