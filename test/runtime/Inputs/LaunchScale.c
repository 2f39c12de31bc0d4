// Launches scale.py's kernel through the C API, on a stand-in driver that this
// program is linked with. Usage: LaunchScale SOURCE TARGET (device | cancel)
// The test defines the three `driver` functions as the driver's own calls.

#include "capi/tilewright.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int driverAllocate(uintptr_t *address, size_t bytes);
int driverUpload(uintptr_t to, const void *from, size_t bytes);
int driverDownload(void *to, uintptr_t from, size_t bytes);
void reportStandInCounts(void);

enum { Elements = 8, Programs = 2, Alignment = 1024 };

static bool succeeds(TilewrightError *error) {
  if (error)
    puts(tilewrightGetMessage(error));
  tilewrightFreeError(error);
  return error == NULL;
}

static TilewrightKernel *compile(const char *path, const char *target,
                                 const char *debug) {
  static char text[4096];
  FILE *file = fopen(path, "r");
  if (!file)
    exit(1);
  size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  const char *options[] = {"num_warps=2", debug, NULL};
  TilewrightSource source = {.target = target,
                             .fileName = "scale.py",
                             .text = {text, size},
                             .signature = "*fp32:1024,*fp32,fp32",
                             .options = options};
  TilewrightKernel *kernel = NULL;
  if (!succeeds(tilewrightCompile(&source, &kernel)))
    exit(1);
  return kernel;
}

/// Multiplies the data by `factor` in place.
static bool scale(const TilewrightKernel *kernel, uint32_t programs, void *data,
                  double factor, const TilewrightLaunchOptions *options) {
  TilewrightArgument array = {.pointer = data,
                              .memoryBytes = Elements * sizeof(float)};
  TilewrightArgument arguments[] = {array, array, {.real = factor}};
  TilewrightLaunch launch = {
      .grid = {programs, 1, 1}, .arguments = arguments, .argumentCount = 3};
  return succeeds(tilewrightLaunchWith(kernel, &launch, options));
}

static void launchOnDeviceMemory(const char *path, const char *target) {
  TilewrightKernel *kernel = compile(path, target, "debug=False");
  float data[Elements] = {1, 2, 3, 4, 5, 6, 7, 8};
  uintptr_t address = 0;
  driverAllocate(&address, sizeof data + Alignment);
  address += -address % Alignment;
  driverUpload(address, data, sizeof data);
  reportStandInCounts();

  static int stream;
  TilewrightLaunchOptions options = {.usesDeviceMemory = true,
                                     .stream = &stream};
  for (int count = 0; count < 100; ++count) {
    options.isCooperative = count < 10;
    if (!scale(kernel, Programs, (void *)address, 2, &options))
      break;
  }
  reportStandInCounts();
  driverDownload(data, address, sizeof data);
  printf("from %a to %a\n", data[0], data[Elements - 1]);

  bool isReadOnly[] = {false, true, false};
  TilewrightLaunchOptions guarded = {.isReadOnly = isReadOnly,
                                     .usesDeviceMemory = true};
  scale(kernel, Programs, (void *)address, 2, &guarded);
  tilewrightFreeKernel(kernel);

  kernel = compile(path, target, "debug=True");
  scale(kernel, Programs, (void *)address, -1, &options);
  tilewrightFreeKernel(kernel);
}

static bool cancelAtOnce(void *context) { return context == NULL; }

/// Each but the second would hang on a GPU.
static void launchAndCancel(const char *path, const char *target) {
  TilewrightKernel *kernel = compile(path, target, "debug=True");
  static _Alignas(Alignment) float data[Elements];
  TilewrightLaunchOptions options = {.isCooperative = true,
                                     .isCancelled = cancelAtOnce};
  scale(kernel, 1000, data, 1, &options);
  if (scale(kernel, Programs, data, 1, &options))
    puts("success");
  scale(kernel, Programs, data, INFINITY, &options);
  scale(kernel, Programs, data, 1, &options);
  tilewrightFreeKernel(kernel);
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  if (strcmp(argv[3], "cancel") == 0)
    launchAndCancel(argv[1], argv[2]);
  else
    launchOnDeviceMemory(argv[1], argv[2]);
}
