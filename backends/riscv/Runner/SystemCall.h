// Linux's system calls, with no C library.

#pragma once

// Linux's numbers for riscv64, from its uapi/asm-generic headers.
enum {
  SysFtruncate = 46,
  SysClose = 57,
  SysPipe2 = 59,
  SysLseek = 62,
  SysRead = 63,
  SysWrite = 64,
  SysPpoll = 73,
  SysExit = 93,
  SysExitGroup = 94,
  SysFutex = 98,
  SysClockGetTime = 113,
  SysSchedSetAffinity = 122,
  SysSchedGetAffinity = 123,
  SysSchedYield = 124,
  SysKill = 129,
  SysRtSigaction = 134,
  SysPrctl = 167,
  SysMunmap = 215,
  SysClone = 220,
  SysMmap = 222,
  SysMprotect = 226,
  SysWait4 = 260,
  SysMemfdCreate = 279,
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

static inline long callSystem(long number, SystemArguments arguments) {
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
