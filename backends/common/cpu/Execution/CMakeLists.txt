tilewright_library(TilewrightCpuExecution
  SOURCES
    ChildProcess.cpp
    CpuDevice.cpp
    GuardedKernel.cpp
    LauncherHeader.cpp
    LaunchImage.cpp
    MemoryFile.cpp
    RunnerSession.cpp
  LINK TilewrightLaunch TilewrightExecute)
