#include "runtime/cuda/Driver.h"

#include <bit>
#include <cstdlib>
#include <map>

namespace tilewright {
namespace {

// From cuda.h.
constexpr int kMultiprocessorsAttribute = 16;
constexpr int kCapabilityMajorAttribute = 75;
constexpr int kCapabilityMinorAttribute = 76;
constexpr int kCooperativeLaunchAttribute = 95;
constexpr int kMaxSharedBytesAttribute = 97;
constexpr int kFunctionSharedLimitAttribute = 8;
constexpr int kJitErrorLog = 5;
constexpr int kJitErrorLogSize = 6;
constexpr unsigned kHostMemoryIsMapped = 2;
constexpr Grid kMaxCudaGrid = {INT32_MAX, UINT16_MAX, UINT16_MAX};

struct CudaGpu {
  GpuProperties properties;
  /// As in the name of a target: 90 for sm_90.
  int capability = 0;
};

class CudaDriver final : public GpuDriver {
public:
  CudaDriver();

  std::optional<GpuProperties> getProperties() const override {
    const CudaGpu *gpu = getCurrentGpu();
    return gpu ? std::optional(gpu->properties) : std::nullopt;
  }

  std::string findReasonNotToRun(const KernelImage &image) const override;

  Grid getMaxGrid(const KernelImage &) const override { return kMaxCudaGrid; }

  int getContext(void *&context) const override;
  int loadModule(void *&module, const std::string &code,
                 std::string &log) const override;

  void unloadModule(void *module, void *context) const override {
    if (pushContext(context) != 0)
      return;
    unload(module);
    popContext(&context);
  }

  int allowSharedBytes(void *function, int bytes) const override {
    return setFunctionAttribute(function, kFunctionSharedLimitAttribute, bytes);
  }

  int allocateMapped(void *&pointer, size_t bytes) const override {
    return allocateHost(&pointer, bytes, kHostMemoryIsMapped);
  }

private:
  const char *describeError(int error) const override {
    const char *text = nullptr;
    getErrorString(error, &text);
    return text ? text : "an unknown error";
  }

  void addGpu(int device);
  const CudaGpu *getCurrentGpu() const;

  int (*initialize)(unsigned flags) = library["cuInit"];
  int (*getErrorString)(int error,
                        const char **text) = library["cuGetErrorString"];
  int (*countDevices)(int *count) = library["cuDeviceGetCount"];
  int (*getDevice)(int *device, int ordinal) = library["cuDeviceGet"];
  int (*getDeviceName)(char *name, int size,
                       int device) = library["cuDeviceGetName"];
  int (*getDeviceAttribute)(int *value, int attribute,
                            int device) = library["cuDeviceGetAttribute"];
  int (*retainPrimaryContext)(void **context,
                              int device) = library["cuDevicePrimaryCtxRetain"];
  int (*getCurrentContext)(void **context) = library["cuCtxGetCurrent"];
  int (*setCurrentContext)(void *context) = library["cuCtxSetCurrent"];
  int (*getContextDevice)(int *device) = library["cuCtxGetDevice"];
  int (*pushContext)(void *context) = library["cuCtxPushCurrent_v2"];
  int (*popContext)(void **context) = library["cuCtxPopCurrent_v2"];
  int (*load)(void **module, const void *image, unsigned count, int *options,
              void **values) = library["cuModuleLoadDataEx"];
  int (*unload)(void *module) = library["cuModuleUnload"];
  int (*setFunctionAttribute)(void *function, int attribute,
                              int value) = library["cuFuncSetAttribute"];
  int (*allocateHost)(void **pointer, size_t bytes,
                      unsigned flags) = library["cuMemHostAlloc"];

  /// By the driver's handle. Describing one needs no context, which is costly.
  std::map<int, CudaGpu> gpus;
};

void *openCudaLibrary() {
  const char *chosen = std::getenv("TILEWRIGHT_CUDA_LIBRARY");
  const char *name = chosen ? chosen : "libcuda.so.1";
  return *name ? dlopen(name, RTLD_NOW) : nullptr;
}

CudaDriver::CudaDriver() : GpuDriver(openCudaLibrary()) {
  calls = {
      .getFunction = library["cuModuleGetFunction"],
      .getFunctionAttribute = library["cuFuncGetAttribute"],
      .getOccupancy = library["cuOccupancyMaxActiveBlocksPerMultiprocessor"],
      .launch = library["cuLaunchKernel"],
      .launchCooperative = library.findOptional("cuLaunchCooperativeKernel"),
      .queryStream = library["cuStreamQuery"],
      .synchronizeStream = library["cuStreamSynchronize"],
      .allocate = library["cuMemAlloc_v2"],
      .free = library["cuMemFree_v2"],
      .getMappedAddress = library["cuMemHostGetDevicePointer_v2"],
      .freeMapped = library["cuMemFreeHost"],
      .copyToGpu = library["cuMemcpyHtoD_v2"],
      .copyFromGpu = library["cuMemcpyDtoH_v2"],
      .copyOnGpu = library["cuMemcpyDtoD_v2"],
      .createEvent = library["cuEventCreate"],
      .destroyEvent = library["cuEventDestroy_v2"],
      .recordEvent = library["cuEventRecord"],
      .queryEvent = library["cuEventQuery"],
      .getElapsedTime = library["cuEventElapsedTime"]};
  int count = 0;
  if (!library.hasAllSymbols || initialize(0) != 0 || countDevices(&count) != 0)
    return;
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (int device = 0; getDevice(&device, ordinal) == 0)
      addGpu(device);
}

void CudaDriver::addGpu(int device) {
  auto get = [&](int attribute) {
    int value = 0;
    getDeviceAttribute(&value, attribute, device);
    return value;
  };
  std::array<char, 128> name = {};
  getDeviceName(name.data(), name.size(), device);
  gpus[device] = {
      {name.data(), get(kMultiprocessorsAttribute),
       get(kMaxSharedBytesAttribute), get(kCooperativeLaunchAttribute) != 0},
      (10 * get(kCapabilityMajorAttribute)) + get(kCapabilityMinorAttribute)};
}

const CudaGpu *CudaDriver::getCurrentGpu() const {
  if (gpus.empty())
    return nullptr;
  int device = 0;
  bool hasContext = getContextDevice(&device) == 0 && gpus.contains(device);
  return hasContext ? &gpus.at(device) : &gpus.begin()->second;
}

/// PTX runs on every GPU from its own architecture on.
std::string CudaDriver::findReasonNotToRun(const KernelImage &image) const {
  const CudaGpu *gpu = getCurrentGpu();
  if (!gpu)
    return "this machine has no NVIDIA GPU";
  std::string number =
      image.architecture.substr(image.architecture.find('_') + 1);
  if (gpu->capability < std::strtol(number.c_str(), nullptr, 10))
    return "this machine's " + gpu->properties.name + " is only sm_" +
           std::to_string(gpu->capability);
  return "";
}

/// The default is the first GPU's primary context, as in CUDA's own runtime.
int CudaDriver::getContext(void *&context) const {
  if (int error = getCurrentContext(&context); error != 0 || context)
    return error;
  if (int error = retainPrimaryContext(&context, gpus.begin()->first))
    return error;
  return setCurrentContext(context);
}

int CudaDriver::loadModule(void *&module, const std::string &code,
                           std::string &log) const {
  std::array<char, 1024> text = {};
  std::array options = {kJitErrorLog, kJitErrorLogSize};
  std::array<void *, 2> values = {text.data(),
                                  std::bit_cast<void *>(text.size() - 1)};
  int error = load(&module, code.c_str(), options.size(), options.data(),
                   values.data());
  log = text.data();
  return error;
}

} // namespace

GpuDriver &getCudaDriver() {
  // Never destroyed, since a kernel may outlive this library's statics.
  static auto *const driver = new CudaDriver;
  return *driver;
}

} // namespace tilewright
