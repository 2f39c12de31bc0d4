tilewright_embed(page/report.html report.html.inc)
tilewright_embed(page/report.css report.css.inc)
tilewright_embed(page/report.js report.js.inc)

tilewright_library(TilewrightCompare
  SOURCES
    Baseline.cpp
    Comparison.cpp
    Difference.cpp
    JsonReport.cpp
    Listing.cpp
    Reference.cpp
    TextReport.cpp
    Trial.cpp
    bounds/Arithmetic.cpp
    bounds/Dot.cpp
    bounds/Elementwise.cpp
    bounds/ErrorBounds.cpp
    bounds/NumberFormat.cpp
    bounds/ShadowMemory.cpp
  LINK TilewrightExecute)
