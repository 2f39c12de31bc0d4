tilewright_library(TilewrightTTGAnalysis
  SOURCES
    AccessOrder.cpp
    AddressForm.cpp
    AddressOverlap.cpp
    CheapValues.cpp
    Occupancy.cpp
    Resources.cpp
    Work.cpp
  LINK TilewrightTT TilewrightTTG)
