# Math functions and float conversions as straight-line arithmetic.
tilewright_library(TilewrightInlineMath LINK TilewrightTT)
