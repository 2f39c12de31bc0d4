add_subdirectory(Runner)

tilewright_library(TilewrightHost
  SOURCES
    Device.cpp
    Profile.cpp
    Target.cpp
  LINK TilewrightCpuTarget)
