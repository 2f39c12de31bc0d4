// The RISC-V runner's start-up code and system layer, on bare Linux system
// calls. With no C library, neither building nor linking it needs a sysroot.

#include "runtime/System.h"
#include "runtime/cpu/runner/Process.h"
#include "runtime/cpu/runner/Runner.h"

// Linux's numbers for riscv64, from its uapi/asm-generic headers.
enum {
  SysLseek = 62,
  SysRead = 63,
  SysWrite = 64,
  SysExit = 93,
  SysExitGroup = 94,
  SysFutex = 98,
  SysClockGetTime = 113,
  SysSchedGetAffinity = 123,
  SysSchedYield = 124,
  SysRtSigaction = 134,
  SysMunmap = 215,
  SysClone = 220,
  SysMmap = 222,
  SysMprotect = 226,
};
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

/// Linux does not keep the vector state across a system call.
#define SYSTEM_CALL_CLOBBERS                                                   \
  "memory", "vl", "vtype", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7",     \
      "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",      \
      "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27",    \
      "v28", "v29", "v30", "v31"

typedef struct SystemArguments {
  long words[6];
} SystemArguments;

static long callSystem(long number, SystemArguments arguments) {
  register long a0 __asm__("a0") = arguments.words[0];
  register long a1 __asm__("a1") = arguments.words[1];
  register long a2 __asm__("a2") = arguments.words[2];
  register long a3 __asm__("a3") = arguments.words[3];
  register long a4 __asm__("a4") = arguments.words[4];
  register long a5 __asm__("a5") = arguments.words[5];
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall"
                   : "+r"(a0)
                   : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
                   : SYSTEM_CALL_CLOBBERS);
  return a0;
}

#define SYSTEM_CALL(number, ...)                                               \
  callSystem(number, (SystemArguments){{__VA_ARGS__}})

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

int32_t twCountCores(void) {
  uint64_t mask[16] = {0};
  SYSTEM_CALL(SysSchedGetAffinity, 0, sizeof mask, (long)mask);
  int32_t count = 0;
  for (size_t word = 0; word < sizeof mask / sizeof *mask; ++word)
    count += __builtin_popcountll(mask[word]);
  return count > 0 ? count : 1;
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
  if (a0 > 0)
    return thread;
  twFreePages(stack, TwThreadStackBytes);
  return NULL;
}

void twJoinThread(TwThread *thread) {
  while (atomic_load(&thread->isRunning))
    twSleepOn(&thread->isRunning, 1);
  twFreePages((char *)(thread + 1) - TwThreadStackBytes, TwThreadStackBytes);
}

void twYieldCore(void) { SYSTEM_CALL(SysSchedYield, 0); }

uint64_t twGetMilliseconds(void) {
  struct {
    uint64_t seconds;
    uint64_t nanoseconds;
  } now = {0, 0};
  SYSTEM_CALL(SysClockGetTime, ClockMonotonic, (long)&now);
  return (now.seconds * 1000) + (now.nanoseconds / 1000000);
}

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

typedef struct SignalAction {
  void (*handler)(int signal, const SignalInfo *info);
  unsigned long flags;
  uint64_t mask;
} SignalAction;

static void (*faultHandler)(int signal, const char *address);

static void forwardFault(int signal, const SignalInfo *info) {
  faultHandler(signal, info->address);
}

void twCatchFaults(void (*handler)(int signal, const char *address)) {
  static const int faults[] = {SigIll, SigTrap, SigBus, SigFpe, SigSegv};
  faultHandler = handler;
  SignalAction action = {.handler = forwardFault, .flags = SaSigInfo};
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
  twServeLaunches(argv[1], argv[2], &twRunnerKernel);
}

/// The entry point. The stack holds argc, then argv.
__attribute__((naked)) void twStartRunner(void) {
  __asm__("addi a0, sp, 8\n"
          "tail serveLaunches");
}
