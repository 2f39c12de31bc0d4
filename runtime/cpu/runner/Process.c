#include "runtime/cpu/runner/Process.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

size_t twGetFileSize(int file) { return (size_t)lseek(file, 0, SEEK_END); }

char *twReserveAddresses(char *wanted, size_t bytes) {
  void *pages =
      mmap(wanted, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

bool twMapFile(int file, size_t offset, char *address, size_t bytes) {
  return mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
              file, (off_t)offset) != MAP_FAILED;
}

bool twForbidAccess(char *address, size_t bytes) {
  return mprotect(address, bytes, PROT_NONE) == 0;
}

static void (*faultHandler)(int signal, const char *address);

static void forwardFault(int signal, siginfo_t *info, void *context) {
  (void)context;
  faultHandler(signal, info->si_addr);
}

void twCatchFaults(void (*handler)(int signal, const char *address)) {
  static const int faults[] = {SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV};
  faultHandler = handler;
  struct sigaction action = {.sa_sigaction = forwardFault,
                             .sa_flags = SA_SIGINFO};
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index)
    sigaction(faults[index], &action, NULL);
}

long twRead(int file, void *data, size_t bytes) {
  return read(file, data, bytes);
}

long twWrite(int file, const void *data, size_t bytes) {
  return write(file, data, bytes);
}

void twExitProcess(int status) { _exit(status); }
