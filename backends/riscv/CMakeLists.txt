add_subdirectory(Runner)

tilewright_library(TilewrightRiscv
  SOURCES
    CostModel/Cores.cpp
    CostModel/Decoder.cpp
    CostModel/Demand.cpp
    CostModel/Estimate.cpp
    CostModel/Pipeline.cpp
    CostModel/QemuLog.cpp
    Device.cpp
    Disassembler.cpp
    Ime/Microkernel.cpp
    Ime/Packing.cpp
    Profile.cpp
    Qemu.cpp
    Remote/Board.cpp
    Remote/Launch.cpp
    Remote/SshConnection.cpp
    Requirements.cpp
    StridedSegments.cpp
    Target.cpp
    WideningInstructions.cpp
  LINK TilewrightCpuTarget)

# For bench/cpu. It is not installed.
add_executable(tilewright-riscv-cost CostModel/Main.cpp)
target_link_libraries(tilewright-riscv-cost PRIVATE TilewrightRiscv)
