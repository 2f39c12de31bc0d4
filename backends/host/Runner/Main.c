// The host's runner. Arguments: a kernel as a shared library, the kernel's
// symbol, and the two that twServeLaunches takes.

#include "runtime/cpu/runner/Runner.h"

#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv) {
  void *library = argc == 5 ? dlopen(argv[1], RTLD_NOW) : NULL;
  const TwKernel *kernel = library ? dlsym(library, argv[2]) : NULL;
  if (!kernel)
    return 1;
  twServeLaunches(argv[3], argv[4], kernel);
}
