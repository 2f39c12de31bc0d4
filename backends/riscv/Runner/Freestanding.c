// The RISC-V runner's start-up code and system layer, on bare Linux system
// calls. With no C library, neither building nor linking it needs a sysroot.

#include "backends/riscv/Runner/Cores.h"
#include "backends/riscv/Runner/Ime.h"
#include "backends/riscv/Runner/Relay.h"
#include "backends/riscv/Runner/SystemCall.h"
#include "runtime/System.h"
#include "runtime/cpu/runner/Process.h"
#include "runtime/cpu/runner/Runner.h"

// Linux's constants for riscv64, from its uapi/asm-generic headers.
enum { SeekEnd = 2 };
enum { ClockMonotonic = 1 };
enum { ProtNone = 0, ProtReadWrite = 3 };
enum { MapSharedFixed = 0x11, MapPrivateAnonymous = 0x22 };
enum { FutexWait = 0, FutexWake = 1 };
enum { SigIll = 4, SigTrap = 5, SigBus = 7, SigFpe = 8, SigSegv = 11 };
enum { SaSigInfo = 4 };
enum {
  /// CLONE_VM, FS, FILES, SIGHAND, THREAD and SYSVSEM.
  CloneAsThread = 0x50f00,
  CloneChildClearTid = 0x200000,
};

static void *mapPages(void *address, size_t bytes, int access, int flags,
                      int file, size_t offset) {
  long result = SYSTEM_CALL(SysMmap, (long)address, (long)bytes, access, flags,
                            file, (long)offset);
  return result < 0 ? NULL : (void *)result;
}

void *twAllocatePages(size_t bytes) {
  return mapPages(NULL, bytes, ProtReadWrite, MapPrivateAnonymous, -1, 0);
}

void twFreePages(void *pages, size_t bytes) {
  SYSTEM_CALL(SysMunmap, (long)pages, (long)bytes);
}

/// Lies at the top of the thread's stack.
struct TwThread {
  /// Linux clears this when the thread ends.
  _Alignas(16) atomic_uint isRunning;
};

TwThread *twStartThread(void (*body)(void *), void *argument) {
  char *stack = twAllocatePages(TwThreadStackBytes);
  if (!stack)
    return NULL;
  TwThread *thread = (TwThread *)(stack + TwThreadStackBytes) - 1;
  thread->isRunning = 1;

  // The new thread has no frame to return to, so it never leaves the assembly.
  register long a0 __asm__("a0") = CloneAsThread | CloneChildClearTid;
  register void *a1 __asm__("a1") = thread;
  register void *a4 __asm__("a4") = &thread->isRunning;
  register long a7 __asm__("a7") = SysClone;
  __asm__ volatile(
      "ecall\n"
      "bnez a0, 1f\n"
      "mv a0, %[argument]\n"
      "jalr %[body]\n"
      "li a7, %[exit]\n"
      "ecall\n"
      "1:"
      : "+&r"(a0)
      : "r"(a1), "r"(a4),
        "r"(a7), [body] "r"(body), [argument] "r"(argument), [exit] "i"(SysExit)
      : SYSTEM_CALL_CLOBBERS);
  if (a0 > 0) {
    twPlaceThread(a0);
    return thread;
  }
  twFreePages(stack, TwThreadStackBytes);
  return NULL;
}

void twJoinThread(TwThread *thread) {
  while (atomic_load(&thread->isRunning))
    twSleepOn(&thread->isRunning, 1);
  twFreePages((char *)(thread + 1) - TwThreadStackBytes, TwThreadStackBytes);
}

void twYieldCore(void) { SYSTEM_CALL(SysSchedYield, 0); }

uint64_t twGetNanoseconds(void) {
  struct {
    uint64_t seconds;
    uint64_t nanoseconds;
  } now = {0, 0};
  SYSTEM_CALL(SysClockGetTime, ClockMonotonic, (long)&now);
  return (now.seconds * 1000000000) + now.nanoseconds;
}

uint64_t twGetMilliseconds(void) { return twGetNanoseconds() / 1000000; }

void twSleepOn(atomic_uint *word, unsigned value) {
  SYSTEM_CALL(SysFutex, (long)word, FutexWait, value);
}

void twWakeAll(atomic_uint *word) {
  SYSTEM_CALL(SysFutex, (long)word, FutexWake, INT32_MAX);
}

void twCallWithEscape(void (*body)(void *), void *argument, void **escape) {
  *escape = NULL;
  body(argument);
}

/// The first failed assertion ends the process, so later ones only wait for it.
void twEscape(void *escape) {
  (void)escape;
  for (atomic_uint never = 0;;)
    twSleepOn(&never, 0);
}

size_t twGetFileSize(int file) {
  return (size_t)SYSTEM_CALL(SysLseek, file, 0, SeekEnd);
}

char *twReserveAddresses(char *wanted, size_t bytes) {
  return mapPages(wanted, bytes, ProtNone, MapPrivateAnonymous, -1, 0);
}

bool twMapFile(int file, size_t offset, char *address, size_t bytes) {
  return mapPages(address, bytes, ProtReadWrite, MapSharedFixed, file,
                  offset) != NULL;
}

bool twForbidAccess(char *address, size_t bytes) {
  return SYSTEM_CALL(SysMprotect, (long)address, (long)bytes, ProtNone) == 0;
}

typedef struct SignalInfo {
  int signal;
  int error;
  int code;
  const char *address;
} SignalInfo;

typedef struct SignalContext {
  /// The flags, the link, the stack and the signal mask.
  uint64_t unused[22];
  uintptr_t registers[32];
} SignalContext;

typedef struct SignalAction {
  void (*handler)(int signal, const SignalInfo *info, SignalContext *context);
  unsigned long flags;
  uint64_t mask;
} SignalAction;

static void (*faultHandler)(int signal, const char *address);

/// Only under QEMU. A board that lacks an instruction should say so, and not
/// run a thousand times more slowly.
static bool mayEmulate;

TW_EMULATION static void twEmulateOrFault(int signal, const SignalInfo *info,
                                          SignalContext *context) {
  if (!(mayEmulate && signal == SigIll &&
        twEmulateAfterSignal(context->registers)))
    faultHandler(signal, info->address);
}

void twCatchFaults(void (*handler)(int signal, const char *address)) {
  static const int faults[] = {SigIll, SigTrap, SigBus, SigFpe, SigSegv};
  faultHandler = handler;
  SignalAction action = {.handler = twEmulateOrFault, .flags = SaSigInfo};
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index)
    SYSTEM_CALL(SysRtSigaction, faults[index], (long)&action, 0,
                sizeof action.mask);
}

long twRead(int file, void *data, size_t bytes) {
  return SYSTEM_CALL(SysRead, file, (long)data, (long)bytes);
}

long twWrite(int file, const void *data, size_t bytes) {
  return SYSTEM_CALL(SysWrite, file, (long)data, (long)bytes);
}

void twExitProcess(int status) {
  SYSTEM_CALL(SysExitGroup, status);
  __builtin_unreachable();
}

/// The link defines this as an alias of the kernel's own symbol.
extern const TwKernel twRunnerKernel;

__attribute__((used)) static void serveLaunches(const char *const *argv) {
  if (!argv[1])
    twRelayLaunch(&twRunnerKernel);
  mayEmulate = argv[0][0] == '\0';
  twServeLaunches(argv[1], argv[2], &twRunnerKernel);
}

/// The entry point. The stack holds argc, then argv.
__attribute__((naked)) void twStartRunner(void) {
  __asm__("addi a0, sp, 8\n"
          "tail serveLaunches");
}
