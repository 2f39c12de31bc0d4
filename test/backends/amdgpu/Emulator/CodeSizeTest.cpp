#include "backends/amdgpu/Emulator/Emulator.h"

#include "llvm/BinaryFormat/ELF.h"

#include "gtest/gtest.h"

#include <cstring>

namespace tilewright::amdgpu {
namespace {

TEST(CodeSize, FollowsAFarBranch) {
  constexpr uint32_t kCode[] = {
      0xbe801c00,     // s_getpc_b64 s[0:1]
      0x8000ff00, 16, // s_add_u32 s0, s0, lit(16)
      0xbe801d00,     // s_setpc_b64 s[0:1]
      0xbf800000,     // s_nop 0, which nothing reaches
      0xbf810000,     // s_endpgm
  };
  emulator::Kernel kernel{.hardware = emulator::findHardware(
                              llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942),
                          .functions = {0}};
  kernel.image.resize(sizeof(kCode));
  std::memcpy(kernel.image.data(), kCode, sizeof(kCode));

  CodeSize size = measureCode(kernel);
  EXPECT_EQ(size.instructions, 4U);
  EXPECT_EQ(size.bytes, 20U);
}

} // namespace
} // namespace tilewright::amdgpu
