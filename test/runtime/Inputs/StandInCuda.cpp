// A stand-in for NVIDIA's driver. It cannot execute PTX, so whatever is loaded,
// it does what scale.py does, or with an infinite factor runs for ever.

#include "runtime/gpu/MessageLog.h"
#include "test/runtime/Inputs/StandInCounts.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace {

enum Error : int {
  Success = 0,
  InvalidValue = 1,
  InvalidContext = 201,
  NotReady = 600,
  LaunchFailed = 719
};

/// Like the real driver, it fails every call after a fault.
Error state = Success;
bool isRunning = false;

int primaryContext = 0;
thread_local void *currentContext = nullptr;
thread_local void *pushedOver = nullptr;

Error inContext() { return currentContext ? state : InvalidContext; }

/// For the calls that wait for the GPU, where the real driver would hang.
Error awaitKernel() {
  if (isRunning)
    std::abort();
  return state;
}

template <typename Argument>
Argument readArgument(void **parameters, unsigned index) {
  return *static_cast<Argument *>(parameters[index]);
}

Error allocate(void **pointer, size_t bytes) {
  constexpr size_t kAlignment = 256;
  ++counts.allocations;
  *pointer =
      std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
  return state;
}

Error release(void *pointer) {
  std::free(pointer);
  return awaitKernel();
}

Error copy(void *to, const void *from, size_t bytes) {
  ++counts.copies;
  if (awaitKernel() == Success)
    std::memcpy(to, from, bytes);
  return state;
}

Error failAssertion(tilewright::MessageLogHeader *log) {
  log->count = 1;
  *reinterpret_cast<tilewright::MessageRecord *>(log + 1) = {
      .siteNumber = 1, .program = {1, 0, 0}};
  state = LaunchFailed;
  return Success;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the driver's.
extern "C" {

Error cuInit() { return Success; }
Error cuGetErrorString(Error, const char **text) {
  *text = "unspecified launch failure";
  return Success;
}
Error cuDeviceGetCount(int *count) {
  *count = 1;
  return Success;
}
Error cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return Success;
}
Error cuDeviceGetName(char *name, int size) {
  std::snprintf(name, size, "Stand-in");
  return Success;
}
/// It is an sm_86.
Error cuDeviceGetAttribute(int *value, int attribute) {
  constexpr int kMajor = 75;
  constexpr int kSharedLimit = 97;
  *value = attribute == kMajor ? 8 : 6;
  if (attribute == kSharedLimit)
    *value = 99 << 10;
  return Success;
}

Error cuDevicePrimaryCtxRetain(void **context) {
  *context = &primaryContext;
  return state;
}
Error cuCtxGetCurrent(void **context) {
  *context = currentContext;
  return Success;
}
Error cuCtxSetCurrent(void *context) {
  currentContext = context;
  return Success;
}
Error cuCtxGetDevice(int *device) {
  *device = 0;
  return inContext();
}
Error cuCtxPushCurrent_v2(void *context) {
  pushedOver = std::exchange(currentContext, context);
  return Success;
}
Error cuCtxPopCurrent_v2(void **context) {
  *context = std::exchange(currentContext, pushedOver);
  return Success;
}
Error cuStreamSynchronize() {
  ++counts.waits;
  return awaitKernel();
}
Error cuStreamQuery() { return isRunning ? NotReady : state; }

Error cuModuleLoadDataEx(void **module, const char *text) {
  ++counts.moduleLoads;
  if (inContext() != Success)
    return inContext();
  *module = &state;
  return std::strstr(text, ".entry scale(") ? Success : InvalidValue;
}
Error cuModuleUnload() { return awaitKernel(); }
Error cuModuleGetFunction(void **function, void *module, const char *name) {
  *function = module;
  return std::strcmp(name, "scale") == 0 ? state : InvalidValue;
}
Error cuFuncSetAttribute() { return state; }
Error cuFuncGetAttribute(int *value, int attribute) {
  constexpr int kRegisters = 4;
  *value = attribute == kRegisters ? 24 : 0;
  return state;
}
Error cuOccupancyMaxActiveBlocksPerMultiprocessor(int *programs) {
  *programs = 16;
  return state;
}

Error cuMemAlloc_v2(void **pointer, size_t bytes) {
  return allocate(pointer, bytes);
}
Error cuMemHostAlloc(void **pointer, size_t bytes) {
  return allocate(pointer, bytes);
}
Error cuMemHostGetDevicePointer_v2(void **address, void *pointer) {
  *address = pointer;
  return state;
}
Error cuMemFree_v2(void *pointer) { return release(pointer); }
Error cuMemFreeHost(void *pointer) { return release(pointer); }
Error cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
  return copy(to, from, bytes);
}
Error cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
  return copy(to, from, bytes);
}
Error cuMemcpyDtoD_v2(void *to, const void *from, size_t bytes) {
  return copy(to, from, bytes);
}

Error cuEventCreate(void **event) {
  *event = &state;
  return inContext();
}
Error cuEventQuery() { return cuStreamQuery(); }
Error cuEventDestroy_v2() { return state; }
Error cuEventRecord() { return state; }
Error cuEventElapsedTime(float *milliseconds) {
  *milliseconds = 0.25;
  return state;
}

Error cuLaunchKernel(void *, unsigned programs, unsigned, unsigned,
                     unsigned lanes, unsigned, unsigned, unsigned, void *stream,
                     void **parameters) {
  ++counts.launches;
  counts.streamLaunches += stream ? 1 : 0;
  if (inContext() != Success)
    return inContext();
  const auto *x = readArgument<const float *>(parameters, 0);
  auto *y = readArgument<float *>(parameters, 1);
  auto factor = readArgument<float>(parameters, 2);
  if (lanes != 64 || reinterpret_cast<uintptr_t>(x) % 1024 != 0)
    return InvalidValue;
  isRunning = std::isinf(factor);
  if (factor <= 0)
    return failAssertion(
        readArgument<tilewright::MessageLogHeader *>(parameters, 3));
  for (unsigned index = 0; index < 4 * programs; ++index)
    y[index] = x[index] * factor;
  return state;
}

Error cuLaunchCooperativeKernel(void *function, unsigned x, unsigned y,
                                unsigned z, unsigned blockX, unsigned blockY,
                                unsigned blockZ, unsigned sharedBytes,
                                void *stream, void **parameters) {
  ++counts.cooperativeLaunches;
  return cuLaunchKernel(function, x, y, z, blockX, blockY, blockZ, sharedBytes,
                        stream, parameters);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
