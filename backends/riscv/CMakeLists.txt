add_subdirectory(Runner)

tilewright_library(TilewrightRiscv
  SOURCES
    CostModel/Beats.cpp
    CostModel/QemuLog.cpp
    Profile.cpp
    Run.cpp
    Target.cpp
  LINK TilewrightCpuTarget)
