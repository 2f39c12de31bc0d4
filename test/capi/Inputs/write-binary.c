// write-binary TARGET FILE SIGNATURE CONSTANT [OPTION...] compiles through the
// C API. The binary goes to standard output, and messages to standard error.

#include "capi/tilewright.h"

#include <stdio.h>

int main(int argc, const char **argv) {
  static char text[1 << 16];
  FILE *file = argc > 4 ? fopen(argv[2], "r") : NULL;
  if (!file)
    return 2;
  size_t size = fread(text, 1, sizeof text, file);
  fclose(file);

  const char *constants[] = {argv[4], NULL};
  TilewrightSource source = {.target = argv[1],
                             .fileName = argv[2],
                             .text = {text, size},
                             .signature = argv[3],
                             .constants = constants,
                             .options = argv + 5};
  TilewrightKernel *kernel = NULL;
  TilewrightError *error = tilewrightCompile(&source, &kernel);
  if (error) {
    fputs(tilewrightGetMessage(error), stderr);
    tilewrightFreeError(error);
    return 1;
  }
  TilewrightBytes binary = tilewrightGetBinary(kernel);
  fwrite(binary.data, 1, binary.size, stdout);
  fputs(tilewrightGetDiagnostics(kernel), stderr);
  tilewrightFreeKernel(kernel);
  return 0;
}
