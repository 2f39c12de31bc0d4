# Lowerings that more than one backend uses.
add_subdirectory(CPU)
add_subdirectory(TritonToGPU)
add_subdirectory(GPUToLLVM)
