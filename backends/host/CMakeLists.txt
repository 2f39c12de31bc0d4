add_subdirectory(Runner)

tilewright_library(TilewrightHost
  SOURCES
    Profile.cpp
    Run.cpp
    Target.cpp
  LINK TilewrightCpuTarget)
