# Lowerings that more than one backend uses.
add_subdirectory(TritonToLinalg)
add_subdirectory(LinalgToLoops)
add_subdirectory(LoopsToVector)
add_subdirectory(VectorToLLVM)
add_subdirectory(TritonToGPU)
add_subdirectory(GPUToLLVM)
