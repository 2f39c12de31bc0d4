// The calls of libamdhip64 that the runtime uses, on a gfx942 that is really
// the emulator. Like HIP, it refuses the wrong kind of pointer or workgroup.
// STAND_IN_HIP_VERSION picks the release whose errors it imitates, and with
// STAND_IN_HIP_IS_BROKEN no code loads. STAND_IN_HIP_IS_NOT_COOPERATIVE
// imitates a GPU that has no cooperative launches.

#include "backends/amdgpu/Emulator/CodeObject.h"
#include "backends/amdgpu/Emulator/Emulator.h"
#include "runtime/KernelCall.h"
#include "test/runtime/Inputs/StandInCounts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstdlib>
#include <cstring>

using namespace tilewright;

namespace {

enum HipError : int {
  Success = 0,
  InvalidValue = 1,
  NoBinaryForGpu = 209,
  SharedObjectInitFailed = 303,
  LaunchFailed = 719
};

struct Gpu {
  std::vector<Buffer> allocations;
  std::string codeObject;
  std::string kernel;
  int pendingError = Success;
} gpu;

/// Ten times the major version, plus the minor one.
int getRelease() {
  const char *release = std::getenv("STAND_IN_HIP_VERSION");
  return release ? std::stoi(release) : 70;
}

/// A device address is 2^32 times one more than its allocation's number, plus
/// an offset. The host cannot use it.
uint8_t *resolve(const void *pointer, size_t bytes) {
  auto address = std::bit_cast<uint64_t>(pointer);
  uint64_t index = llvm::Hi_32(address) - uint64_t{1};
  if (index >= gpu.allocations.size() ||
      llvm::Lo_32(address) + bytes > gpu.allocations[index].bytes.size())
    return nullptr;
  return gpu.allocations[index].bytes.data() + llvm::Lo_32(address);
}

int copy(void *to, const void *from, size_t bytes) {
  ++counts.copies;
  if (gpu.pendingError != Success)
    return gpu.pendingError;
  if (!to || !from)
    return InvalidValue;
  std::memcpy(to, from, bytes);
  return Success;
}

/// Like HIP, it reads each explicit parameter with the size in the metadata.
Launch readLaunch(const amdgpu::emulator::Kernel &kernel, void **parameters) {
  Launch launch;
  for (Buffer &allocation : gpu.allocations)
    launch.buffers.push_back({.bytes = allocation.bytes});
  for (const amdgpu::emulator::ArgumentSlot &slot : kernel.slots) {
    if (slot.isHidden())
      continue;
    uint64_t bits = 0;
    std::memcpy(&bits, parameters[launch.slots.size()], slot.size);
    if (slot.kind == "global_buffer" && bits != 0)
      launch.addPointer(llvm::Hi_32(bits) - 1, llvm::Lo_32(bits));
    else
      launch.slots.push_back(bits);
  }
  return launch;
}

} // namespace

extern "C" {

int hipGetDeviceCount(int *count) {
  *count = 1;
  return Success;
}

int hipGetDevice(int *device) {
  *device = 0;
  return Success;
}

int hipGetDeviceProperties(char *properties, int /*device*/) {
  constexpr size_t kSize = 792;
  constexpr size_t kComputeUnitsOffset = 336;
  constexpr size_t kArchitectureOffset = 396;
  constexpr size_t kCooperativeLaunchOffset = 656;
  constexpr int kComputeUnits = 304;
  std::memset(properties, 0, kSize);
  std::memcpy(properties + kComputeUnitsOffset, &kComputeUnits,
              sizeof kComputeUnits);
  if (!std::getenv("STAND_IN_HIP_IS_NOT_COOPERATIVE"))
    properties[kCooperativeLaunchOffset] = 1;
  llvm::copy(llvm::StringRef("gfx942:sramecc+:xnack-"),
             properties + kArchitectureOffset);
  return Success;
}

int hipRuntimeGetVersion(int *version) {
  *version = (getRelease() / 10 * 10'000'000) + (getRelease() % 10 * 100'000);
  return Success;
}

const char *hipGetErrorString(int error) {
  if (error == NoBinaryForGpu || error == SharedObjectInitFailed)
    return "the code did not load";
  return error == LaunchFailed ? "launch failure" : "invalid argument";
}

int hipMalloc(void **pointer, size_t bytes) {
  ++counts.allocations;
  gpu.allocations.push_back({.bytes = std::vector<uint8_t>(bytes, 0xcd)});
  *pointer = std::bit_cast<void *>(uint64_t{gpu.allocations.size()} << 32);
  return Success;
}

int hipFree(void *pointer) {
  return resolve(pointer, 0) ? Success : InvalidValue;
}

int hipHostMalloc(void **pointer, size_t bytes, unsigned /*flags*/) {
  hipMalloc(pointer, bytes);
  *pointer = gpu.allocations.back().bytes.data();
  return Success;
}

int hipHostGetDevicePointer(void **address, void *pointer, unsigned /*flags*/) {
  *address = std::bit_cast<void *>(uint64_t{gpu.allocations.size()} << 32);
  return pointer == gpu.allocations.back().bytes.data() ? Success
                                                        : InvalidValue;
}

int hipHostFree(void * /*pointer*/) { return gpu.pendingError; }

int hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
  return copy(resolve(to, bytes), from, bytes);
}

int hipMemcpyDtoH(void *to, const void *from, size_t bytes) {
  return copy(to, resolve(from, bytes), bytes);
}

int hipMemcpyDtoD(void *to, const void *from, size_t bytes) {
  return copy(resolve(to, bytes), resolve(from, bytes), bytes);
}

int hipModuleLoadData(void **module, const void *image) {
  ++counts.moduleLoads;
  llvm::ELF::Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  if (std::getenv("STAND_IN_HIP_IS_BROKEN") ||
      (header.e_flags & llvm::ELF::EF_AMDGPU_MACH) !=
          llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942)
    return getRelease() < 61 ? SharedObjectInitFailed : NoBinaryForGpu;
  gpu.codeObject.assign(static_cast<const char *>(image),
                        header.e_shoff +
                            (size_t{header.e_shnum} * header.e_shentsize));
  *module = &gpu.codeObject;
  return Success;
}

int hipModuleUnload(void *module) {
  return module == &gpu.codeObject ? Success : InvalidValue;
}

int hipModuleGetFunction(void **function, void *module, const char *name) {
  gpu.kernel = name;
  *function = &gpu.kernel;
  return module == &gpu.codeObject ? Success : InvalidValue;
}

int hipFuncGetAttribute(int *value) {
  *value = 0;
  return Success;
}

int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *programs) {
  *programs = 1;
  return Success;
}

int hipModuleLaunchKernel(void *function, unsigned x, unsigned y, unsigned z,
                          unsigned blockX, unsigned blockY, unsigned blockZ,
                          unsigned sharedBytes, void *stream, void **parameters,
                          void **extra) {
  auto kernel =
      llvm::cantFail(amdgpu::emulator::loadKernel(gpu.codeObject, gpu.kernel));
  if (function != &gpu.kernel || !parameters || extra ||
      kernel.workgroupShape != std::array{blockX, blockY, blockZ})
    return InvalidValue;

  ++counts.launches;
  counts.streamLaunches += stream ? 1 : 0;
  Launch launch = readLaunch(kernel, parameters);
  launch.grid = {x, y, z};
  auto result = amdgpu::emulate(gpu.codeObject, gpu.kernel, launch,
                                {.dynamicLdsBytes = sharedBytes});
  gpu.pendingError =
      llvm::errorToBool(result.takeError()) ? LaunchFailed : Success;
  if (gpu.pendingError != Success && getRelease() < 70)
    std::abort();
  return Success;
}

int hipModuleLaunchCooperativeKernel(void *function, unsigned x, unsigned y,
                                     unsigned z, unsigned blockX,
                                     unsigned blockY, unsigned blockZ,
                                     unsigned sharedBytes, void *stream,
                                     void **parameters) {
  ++counts.cooperativeLaunches;
  return hipModuleLaunchKernel(function, x, y, z, blockX, blockY, blockZ,
                               sharedBytes, stream, parameters, nullptr);
}

int hipStreamQuery(void * /*stream*/) { return gpu.pendingError; }

int hipStreamSynchronize(void * /*stream*/) {
  ++counts.waits;
  return gpu.pendingError;
}

int hipEventCreateWithFlags(void **event) {
  *event = &gpu;
  return gpu.pendingError;
}
int hipEventDestroy() { return gpu.pendingError; }
int hipEventRecord() { return gpu.pendingError; }
int hipEventQuery() { return gpu.pendingError; }
int hipEventElapsedTime(float *milliseconds) {
  *milliseconds = 0.25;
  return gpu.pendingError;
}

} // extern "C"
