tilewright_library(TilewrightTTGAnalysis
  SOURCES
    AccessOrder.cpp
    AddressForm.cpp
    AddressOverlap.cpp
    Allocation.cpp
    AsyncGroups.cpp
    BufferAliases.cpp
    BufferLiveness.cpp
    CheapValues.cpp
    Occupancy.cpp
    PendingAccesses.cpp
    Plans.cpp
    Resources.cpp
    Work.cpp
  LINK TilewrightTT TilewrightTTAnalysis TilewrightTTG)
