add_subdirectory(InlineMath)

tilewright_passes(Triton)

tilewright_library(TilewrightTTTransforms
  LINK TilewrightInlineMath TilewrightTTAnalysis)
