#include "backends/amdgpu/Emulator/Abi.h"

#include "backends/amdgpu/Emulator/Instructions/Addressing.h"
#include "core/support/Error.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

namespace tilewright::amdgpu::emulator {

namespace amdhsa = llvm::amdhsa;
namespace endian = llvm::support::endian;

/// Refuses a grid with 2^32 lanes along one axis. A dispatch packet cannot hold
/// that many, and compiled kernels count on it.
static llvm::Error checkGrid(const Kernel &kernel, const Grid &grid) {
  uint32_t most = UINT32_MAX / kernel.workgroupSize();
  if (uint32_t longest = std::ranges::max(grid); longest > most)
    return makeError("the grid has {0} programs along one axis, but programs "
                     "of {1} lanes allow at most {2}",
                     longest, kernel.workgroupSize(), most);
  return llvm::Error::success();
}

Grid programCoordinates(const Grid &grid, uint64_t program) {
  return {uint32_t(program % grid[0]), uint32_t(program / grid[0] % grid[1]),
          uint32_t(program / grid[0] / grid[1])};
}

llvm::Error LaunchSetup::prepare(const Launch &launch,
                                 uint64_t dynamicLdsBytes) {
  grid = launch.grid;
  if (launch.countProgramsToRun() < countPrograms(grid))
    sampleSize = launch.sampleSize;
  const Hardware &hardware = *kernel.hardware;
  ldsBytes = llvm::SaturatingAdd<uint64_t>(
      kernel.descriptor.group_segment_fixed_size, dynamicLdsBytes);
  if (ldsBytes > hardware.ldsBytes)
    return makeError("the launch needs {0} bytes of LDS, but {1} has {2}",
                     ldsBytes, hardware.name, hardware.ldsBytes);
  if (llvm::Error error = checkGrid(kernel, grid))
    return error;
  constexpr unsigned kMostBuffers = GlobalMemory::kMostAllocations - 3;
  auto needsWindow = [](const BufferRef &buffer) { return !buffer.address; };
  if (llvm::count_if(launch.buffers, needsWindow) > kMostBuffers)
    return makeError("the emulator takes at most {0} buffers", kMostBuffers);

  // Kernels read a little past their arguments, which the runtime pads.
  arguments.resize(llvm::alignTo(kernel.argumentBytes + 1, 64));
  GlobalMemory &memory = device.memory;
  memory.map("the code object", kernel.image, /*writable=*/true);
  memory.map("the kernel's arguments", arguments, /*writable=*/false);
  memory.map("the dispatch packet", dispatchPacket, /*writable=*/false);

  writeArguments(relocateSlots(launch, memory.map(launch.buffers)));
  writeDispatchPacket();
  return llvm::Error::success();
}

uint64_t LaunchSetup::hiddenArgument(llvm::StringRef kind) const {
  for (auto [axis, suffix] : llvm::enumerate(std::array{"x", "y", "z"})) {
    if (kind == std::string("hidden_block_count_") + suffix)
      return grid[axis];
    if (kind == std::string("hidden_group_size_") + suffix)
      return kernel.workgroupShape[axis];
  }
  return llvm::StringSwitch<uint64_t>(kind)
      .Case("hidden_grid_dims", grid.size())
      .Case("hidden_dynamic_lds_size",
            ldsBytes - kernel.descriptor.group_segment_fixed_size)
      .Case("hidden_private_base", llvm::Hi_32(kPrivateAperture))
      .Case("hidden_shared_base", llvm::Hi_32(kSharedAperture))
      .Default(0);
}

void LaunchSetup::writeArguments(llvm::ArrayRef<uint64_t> slots) {
  for (const ArgumentSlot &slot : kernel.slots) {
    uint64_t value = 0;
    if (slot.isHidden())
      value = hiddenArgument(slot.kind);
    else if (!slots.empty())
      value = slots.consume_front();
    std::memcpy(&arguments[slot.offset], &value,
                std::min<uint64_t>(slot.size, sizeof(value)));
  }
}

/// The fields of `hsa_kernel_dispatch_packet_t` that kernels read.
void LaunchSetup::writeDispatchPacket() {
  uint8_t *packet = dispatchPacket.data();
  endian::write16le(packet + 2, grid.size());
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    endian::write16le(packet + 4 + (2 * axis), kernel.workgroupShape[axis]);
    endian::write32le(packet + 12 + (4 * axis),
                      grid[axis] * kernel.workgroupShape[axis]);
  }
  endian::write32le(packet + 24, kernel.descriptor.private_segment_fixed_size);
  endian::write32le(packet + 28, ldsBytes);
  endian::write64le(packet + 40, kArgumentsAddress);
}

llvm::SmallVector<uint32_t, 32> LaunchSetup::userRegisters() const {
  const amdhsa::kernel_descriptor_t &descriptor = kernel.descriptor;
  llvm::SmallVector<uint32_t, 32> words;
  auto provide = [&](unsigned property, llvm::ArrayRef<uint32_t> values) {
    if (descriptor.kernel_code_properties & property)
      llvm::append_range(words, values);
  };
  auto providePair = [&](unsigned property, uint64_t value) {
    provide(property, {llvm::Lo_32(value), llvm::Hi_32(value)});
  };
  provide(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER,
          BufferDescriptor::forScratch());
  providePair(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR,
              kDispatchPacketAddress);
  providePair(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, 0);
  providePair(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR,
              kArgumentsAddress);
  providePair(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, 0);
  providePair(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, 0);
  provide(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE,
          descriptor.private_segment_fixed_size);

  size_t first = AMDHSA_BITS_GET(descriptor.kernarg_preload,
                                 amdhsa::KERNARG_PRELOAD_SPEC_OFFSET);
  size_t count = AMDHSA_BITS_GET(descriptor.kernarg_preload,
                                 amdhsa::KERNARG_PRELOAD_SPEC_LENGTH);
  for (size_t word = first;
       word < std::min(first + count, arguments.size() / 4); ++word)
    words.push_back(endian::read32le(&arguments[4 * word]));

  words.resize(
      AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc2,
                      amdhsa::COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT));
  return words;
}

void LaunchSetup::setProgramId(Wave &wave, unsigned firstRegister) const {
  Grid id = programCoordinates(grid, wave.program);
  if (kernel.hardware->has(Feature::IdsInTrapRegisters)) {
    wave.scalars[kFirstTrapTemporary + 7] = id[1] | (id[2] << 16);
    wave.scalars[kFirstTrapTemporary + 8] = wave.index << 25;
    wave.scalars[kFirstTrapTemporary + 9] = id[0];
    return;
  }
  uint32_t enabled = kernel.descriptor.compute_pgm_rsrc2;
  unsigned next = firstRegister;
  for (auto [axis, coordinate] : llvm::enumerate(id))
    if (enabled &
        (amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X << axis))
      wave.scalars[next++] = coordinate;
  if (enabled & amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO)
    wave.scalars[next++] =
        (wave.index == 0 ? 1U << 31 : 0) | kernel.wavesPerWorkgroup();
  // The wave's offset in scratch memory. Here each wave has its own.
  if (kernel.hardware->has(Feature::ScratchWaveOffset) &&
      (enabled & amdhsa::COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT))
    wave.scalars[next] = 0;
}

void LaunchSetup::initialize(Wave &wave) const {
  llvm::SmallVector<uint32_t, 32> user = userRegisters();
  llvm::copy(user, wave.scalars.begin());
  setProgramId(wave, user.size());

  unsigned firstItem = wave.index * wave.laneCount;
  unsigned lanes = std::min(wave.laneCount, kernel.workgroupSize() - firstItem);
  wave.writeScalar({kExec, 2}, llvm::maskTrailingOnes<LaneMask>(lanes));
  for (unsigned lane = 0; lane < wave.laneCount; ++lane) {
    Grid item = programCoordinates(kernel.workgroupShape, firstItem + lane);
    wave.vector(kFirstVector)[lane] =
        item[0] | (item[1] << 10) | (item[2] << 20);
  }

  uint32_t settings = kernel.descriptor.compute_pgm_rsrc1;
  wave.mode.bits =
      (settings >> amdhsa::COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT) & 0xff;
  if (settings & amdhsa::COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL)
    wave.mode.bits |= FloatMode::kSaturatesNarrowFloats;
}

} // namespace tilewright::amdgpu::emulator
