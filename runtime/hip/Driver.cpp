#include "runtime/hip/Driver.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <unistd.h>

namespace tilewright {
namespace {

/// hipHostMallocMapped and hipHostMallocCoherent, from hip_runtime_api.h.
constexpr unsigned kHostMappedCoherent = 0x40000002;

/// Up to 6.3, HIP calls abort() on a trap. Version 7 returns an error.
constexpr int kFirstVersionToSurviveTraps = 70000000;

/// hipDeviceProp_t as the unversioned hipGetDeviceProperties fills it.
struct alignas(8) HipProperties {
  std::array<char, 336> start;
  int multiProcessorCount;
  std::array<char, 56> middle;
  /// Such as "gfx942:sramecc+:xnack-".
  std::array<char, 256> gcnArchName;
  int integrated;
  int cooperativeLaunch;
  std::array<char, 132> end;

  std::string getChip() const {
    std::string_view name = gcnArchName.data();
    return std::string(name.substr(0, name.find(':')));
  }
};

class HipDriver final : public GpuDriver {
public:
  HipDriver();

  std::optional<GpuProperties> getProperties() const override {
    const HipProperties *gpu = getCurrentGpu();
    if (!gpu)
      return std::nullopt;
    return GpuProperties{.name = gpu->getChip() + " GPU",
                         .computeUnits = gpu->multiProcessorCount,
                         .runsCooperativeGrids = gpu->cooperativeLaunch != 0};
  }

  std::string findReasonNotToRun(const KernelImage &image) const override;

  /// A dispatch packet counts lanes in 32 bits, and compiled kernels rely on
  /// it.
  Grid getMaxGrid(const KernelImage &image) const override {
    auto [x, y, z] = image.workgroup;
    uint32_t most = UINT32_MAX / std::max(x * y * z, 1U);
    return {most, most, most};
  }

  /// HIP has one context for each GPU, so the GPU's number names it.
  int getContext(void *&context) const override {
    int device = 0;
    int error = getDevice(&device);
    context = std::bit_cast<void *>(intptr_t{device});
    return error;
  }

  int loadModule(void *&module, const std::string &code,
                 std::string &) const override {
    return load(&module, code.data());
  }

  void unloadModule(void *module, void *) const override { unload(module); }

  int allocateMapped(void *&pointer, size_t bytes) const override {
    return allocateHost(&pointer, bytes, kHostMappedCoherent);
  }

private:
  const char *describeError(int error) const override {
    return getErrorString(error);
  }

  const HipProperties *getCurrentGpu() const;

  const char *(*getErrorString)(int error) = library["hipGetErrorString"];
  int (*getVersion)(int *version) = library["hipRuntimeGetVersion"];
  int (*countDevices)(int *count) = library["hipGetDeviceCount"];
  int (*getDevice)(int *device) = library["hipGetDevice"];
  int (*getDeviceProperties)(HipProperties *properties,
                             int device) = library["hipGetDeviceProperties"];
  int (*load)(void **module, const void *image) = library["hipModuleLoadData"];
  int (*unload)(void *module) = library["hipModuleUnload"];
  int (*allocateHost)(void **pointer, size_t bytes,
                      unsigned flags) = library["hipHostMalloc"];

  int version = 0;
  std::vector<HipProperties> gpus;
};

void *openHipLibrary() {
  if (const char *chosen = std::getenv("TILEWRIGHT_HIP_LIBRARY"))
    return *chosen ? dlopen(chosen, RTLD_NOW) : nullptr;
  // HIP is slow to load, and of no use without the kernel's driver.
  if (access("/dev/kfd", F_OK) != 0)
    return nullptr;
  // A program such as PyTorch brings its own, and its pointers belong to that.
  for (int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW})
    for (const char *name :
         {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
          "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"})
      if (void *library = dlopen(name, mode))
        return library;
  return nullptr;
}

HipDriver::HipDriver() : GpuDriver(openHipLibrary()) {
  calls = {.getFunction = library["hipModuleGetFunction"],
           .getFunctionAttribute = library["hipFuncGetAttribute"],
           .getOccupancy =
               library["hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"],
           .launch = library["hipModuleLaunchKernel"],
           .launchCooperative =
               library.findOptional("hipModuleLaunchCooperativeKernel"),
           .queryStream = library["hipStreamQuery"],
           .synchronizeStream = library["hipStreamSynchronize"],
           .allocate = library["hipMalloc"],
           .free = library["hipFree"],
           .getMappedAddress = library["hipHostGetDevicePointer"],
           .freeMapped = library["hipHostFree"],
           .copyToGpu = library["hipMemcpyHtoD"],
           .copyFromGpu = library["hipMemcpyDtoH"],
           .copyOnGpu = library["hipMemcpyDtoD"],
           .createEvent = library["hipEventCreateWithFlags"],
           .destroyEvent = library["hipEventDestroy"],
           .recordEvent = library["hipEventRecord"],
           .queryEvent = library["hipEventQuery"],
           .getElapsedTime = library["hipEventElapsedTime"]};
  int count = 0;
  if (!library.hasAllSymbols || getVersion(&version) != 0 ||
      countDevices(&count) != 0)
    return;
  for (int device = 0; device < count; ++device) {
    HipProperties properties = {};
    if (getDeviceProperties(&properties, device) != 0)
      return;
    gpus.push_back(properties);
  }
}

const HipProperties *HipDriver::getCurrentGpu() const {
  int device = 0;
  if (gpus.empty() || getDevice(&device) != 0 || device >= std::ssize(gpus))
    return nullptr;
  return &gpus[device];
}

/// HIP's own errors do not tell another chip's code from a load that failed.
std::string HipDriver::findReasonNotToRun(const KernelImage &image) const {
  const HipProperties *gpu = getCurrentGpu();
  if (!gpu)
    return "this machine has no AMD GPU";
  if (gpu->getChip() != image.architecture)
    return "this machine's GPU is a " + gpu->getChip();
  if (version < kFirstVersionToSurviveTraps && !image.mayEndProcess &&
      std::ranges::any_of(image.sites, &MessageSite::isAssertion))
    return "HIP before version 7 ends the process when an assertion fails";
  return "";
}

} // namespace

GpuDriver &getHipDriver() {
  // Never destroyed, since a kernel may outlive this library's statics.
  static auto *const driver = new HipDriver;
  return *driver;
}

} // namespace tilewright
