#include "backends/amdgpu/Emulator/Decoder.h"

#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/BinaryFormat/ELF.h"

#include "gtest/gtest.h"

#include <random>

namespace tilewright::amdgpu::emulator {
namespace {

Kernel makeRandomKernel(unsigned chip, size_t bytes) {
  namespace amdhsa = llvm::amdhsa;
  Kernel kernel;
  kernel.hardware = findHardware(chip);
  amdhsa::kernel_descriptor_t &descriptor = kernel.descriptor;
  descriptor.compute_pgm_rsrc1 =
      amdhsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT;
  descriptor.compute_pgm_rsrc3 = amdhsa::COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET;
  if (kernel.hardware->has(Feature::Wave32))
    descriptor.kernel_code_properties =
        amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;

  // Valid encodings have many bits that must be clear.
  std::mt19937 random(chip);
  kernel.image.resize(bytes);
  for (auto [index, byte] : llvm::enumerate(kernel.image)) {
    byte = random();
    if (index % 8 != 3)
      byte &= random();
  }
  return kernel;
}

class RandomCode : public testing::TestWithParam<unsigned> {};

TEST_P(RandomCode, RunsOrFaultsWithAMessage) {
  constexpr size_t kInstructions = 20000;
  Kernel kernel = makeRandomKernel(GetParam(), 8 * kInstructions);
  Device device{kernel};
  Lds lds(1024, 0, device.hazards);
  Wave wave(device, lds, 0, 0);

  size_t faults = 0;
  for (uint64_t address = 0; address < kernel.image.size(); address += 8) {
    wave.state = Wave::State::Running;
    wave.writeScalar({kExec, 2}, ~LaneMask(0));
    wave.instruction = device.decoder.at(address);
    executeDespitePendingLoads(*wave.instruction, wave);
    if (wave.state == Wave::State::Faulted) {
      ASSERT_FALSE(wave.fault.empty()) << wave.instruction->text;
      ++faults;
    }
  }
  EXPECT_GT(faults, kInstructions / 10);
  EXPECT_LT(faults, kInstructions * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(
    EveryChip, RandomCode,
    testing::Values(llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A,
                    llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942,
                    llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX950,
                    llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100,
                    llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201));

} // namespace
} // namespace tilewright::amdgpu::emulator
