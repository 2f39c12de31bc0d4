tilewright_embed(page/report.html report.html.inc)
tilewright_embed(page/report.css report.css.inc)
tilewright_embed(page/report.js report.js.inc)

tilewright_library(TilewrightCompare
  SOURCES *.cpp bounds/*.cpp
  LINK TilewrightExecute)
