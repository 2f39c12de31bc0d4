tilewright_passes(CpuConversion)

tilewright_library(TilewrightCpuConversion
  SOURCES
    TritonToLinalg/Reductions.cpp
    TritonToLinalg/TritonToLinalg.cpp
    LinalgToLoops/Collectives.cpp
    LinalgToLoops/LinalgToLoops.cpp
    LinalgToLoops/Nests.cpp
    LinalgToLoops/Tile.cpp
    LinalgToLoops/TileTable.cpp
    LinalgToLoops/WrappedViews.cpp
    LoopsToVector/Strip.cpp
    LoopsToVector/VectorBody.cpp
    LoopsToVector/VectorizeMatmul.cpp
    LoopsToVector/VectorizeRows.cpp
    VectorToLLVM/ConvertCpuToLLVM.cpp
    VectorToLLVM/LowerAccesses.cpp
    VectorToLLVM/LowerKernelAbi.cpp
  LINK TilewrightCpuAnalysis TilewrightInlineMath TilewrightTTAnalysis)
