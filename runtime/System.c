#include "runtime/System.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void *twAllocatePages(size_t bytes) {
  void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

void twFreePages(void *pages, size_t bytes) { munmap(pages, bytes); }

int32_t twCountCores(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return CPU_COUNT(&cores);
  long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? (int32_t)online : 1;
}

struct TwThread {
  pthread_t handle;
  void (*body)(void *);
  void *argument;
};

static void *enterThread(void *opaque) {
  TwThread *thread = opaque;
  thread->body(thread->argument);
  return NULL;
}

TwThread *twStartThread(void (*body)(void *), void *argument) {
  TwThread *thread = malloc(sizeof *thread);
  if (!thread)
    return NULL;
  *thread = (TwThread){.body = body, .argument = argument};

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, TwThreadStackBytes);
  int error = pthread_create(&thread->handle, &attributes, enterThread, thread);
  pthread_attr_destroy(&attributes);
  if (error == 0)
    return thread;
  free(thread);
  return NULL;
}

void twJoinThread(TwThread *thread) {
  pthread_join(thread->handle, NULL);
  free(thread);
}

TwThread *twGetOwnThread(void) {
  static _Thread_local TwThread thread;
  thread.handle = pthread_self();
  return &thread;
}

void twSignalThread(TwThread *thread, int signal, void *value) {
  pthread_sigqueue(thread->handle, signal, (union sigval){.sival_ptr = value});
}

void twYieldCore(void) { sched_yield(); }

uint64_t twGetMilliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return ((uint64_t)now.tv_sec * 1000) + ((uint64_t)now.tv_nsec / 1000000);
}

void twSleepOn(atomic_uint *word, unsigned value) {
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
}

void twWakeAll(atomic_uint *word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void twCallWithEscape(void (*body)(void *), void *argument, void **escape) {
  jmp_buf target;
  *escape = &target;
  if (setjmp(target) == 0)
    body(argument);
  *escape = NULL;
}

void twEscape(void *escape) { longjmp(*(jmp_buf *)escape, 1); }
