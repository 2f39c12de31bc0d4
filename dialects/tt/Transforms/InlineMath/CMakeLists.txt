# Math functions and float conversions as straight-line arithmetic.
tilewright_library(TilewrightInlineMath
  SOURCES
    Bessel.cpp
    ErrorFunction.cpp
    Exact.cpp
    Exponential.cpp
    Expr.cpp
    Gamma.cpp
    Logarithm.cpp
    MathFunctions.cpp
    Power.cpp
    Precision.cpp
    SmallFloats.cpp
    Trigonometric.cpp
  LINK TilewrightTT)
