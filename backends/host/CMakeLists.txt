add_subdirectory(Runner)

tilewright_library(TilewrightHost LINK TilewrightCpuTarget)
