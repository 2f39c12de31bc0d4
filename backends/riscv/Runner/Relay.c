#include "backends/riscv/Runner/Relay.h"

#include "backends/riscv/Runner/Cores.h"
#include "backends/riscv/Runner/SystemCall.h"
#include "runtime/System.h"
#include "runtime/cpu/runner/Process.h"
#include "runtime/cpu/runner/Runner.h"

enum { Input = 0, Output = 1, Errors = 2 };

// Linux's constants, from its uapi headers.
enum { SigKill = 9, SigChld = 17, SignalOfWaitStatus = 0x7f };
enum { PrSetParentDeathSignal = 1 };
enum { PollIn = 1 };
enum { SeekSet = 0 };

/// As for the host target, in runtime/cpu/Copies.cpp.
enum { LeastTimedLaunches = 3, TimingBudgetNanoseconds = 100000000 };

// Global, because a TwLauncher has no context. A relay serves only one launch.
static TwRelayRequest request;
static TwRelayRange *ranges;
/// The ranges' bytes as they arrived, one range after another.
static char *content;
static char *image;
static uint64_t quickest;

static _Noreturn void fail(const char *reason) {
  for (; *reason; ++reason)
    twWrite(Errors, reason, 1);
  twExitProcess(1);
}

static void receive(int file, void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    long count = twRead(file, (char *)data + done, bytes - done);
    if (count <= 0)
      fail("the input ended early");
    done += (size_t)count;
  }
}

static void *receiveIntoNewPages(int file, size_t bytes) {
  // Linux refuses to map nothing.
  void *pages = twAllocatePages(bytes + 1);
  if (!pages)
    fail("there is not enough memory for the launch");
  receive(file, pages, bytes);
  return pages;
}

static void send(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    long count = twWrite(Output, (const char *)data + done, bytes - done);
    if (count <= 0)
      fail("the output was closed");
    done += (size_t)count;
  }
}

/// In one write, so that no other program's output can come in between.
static void sendMessage(const char *line, const void *record, size_t bytes) {
  char message[64];
  size_t length = 0;
  for (; line[length]; ++length)
    message[length] = line[length];
  __builtin_memcpy(message + length, record, bytes);
  send(message, length + bytes);
}

static void greet(void) {
  // Both are illegal without vectors, and the move is illegal in the drafts
  // that came before version 1.0 of the extension.
  uint64_t vectorBytes = 0;
  __asm__ volatile("vsetvli %0, zero, e8, m1, ta, ma\n"
                   "vmv1r.v v1, v2"
                   : "=r"(vectorBytes)
                   :
                   : "vl", "vtype", "v1");
  TwRelayGreeting greeting = {.vlen = (uint32_t)vectorBytes * 8,
                              .coreCount = (uint32_t)twCountCores()};
  sendMessage(TW_MESSAGE_MARK "started\n", &greeting, sizeof greeting);
}

static int createMemoryFile(size_t bytes) {
  long file = SYSTEM_CALL(SysMemfdCreate, (long)"tilewright");
  if (file < 0 || SYSTEM_CALL(SysFtruncate, file, (long)bytes) < 0)
    fail("cannot create a file in memory");
  return (int)file;
}

static void fillImage(void) {
  const char *from = content;
  for (uint64_t index = 0; index < request.rangeCount; ++index) {
    __builtin_memcpy(image + ranges[index].offset, from, ranges[index].bytes);
    from += ranges[index].bytes;
  }
}

/// Returns the image's file.
static int receiveImage(int logFile) {
  receive(Input, &request, sizeof request);
  ranges = receiveIntoNewPages(Input, request.rangeCount * sizeof *ranges);
  content = receiveIntoNewPages(Input, request.contentBytes);
  ((TwImage *)content)->logFile = logFile;

  int file = createMemoryFile(request.imageBytes);
  image = twReserveAddresses(NULL, request.imageBytes);
  if (!image || !twMapFile(file, 0, image, request.imageBytes))
    fail("cannot map the buffers");
  fillImage();
  return file;
}

/// The times cover the launch alone, since the pool's threads already run.
static TwStatus launchAndTime(TwPool *pool, const TwKernel *kernel,
                              const uint64_t *arguments, const int32_t grid[3],
                              const TwHooks *hooks) {
  TwHooks current = *hooks;
  quickest = UINT64_MAX;
  uint64_t begin = twGetNanoseconds();
  for (int count = 1;; ++count) {
    uint64_t start = twGetNanoseconds();
    TwStatus status = twLaunch(pool, kernel, arguments, grid, &current);
    uint64_t end = twGetNanoseconds();
    if (end - start < quickest)
      quickest = end - start;
    if (status != TwSuccess || !request.isRepeated ||
        (count >= LeastTimedLaunches && end - begin >= TimingBudgetNanoseconds))
      return status;
    // A second launch on its own results could run differently, or never end.
    fillImage();
    current.print = NULL;
  }
}

static _Noreturn void runAsChild(int imageFile, const TwKernel *kernel,
                                 int timePipe) {
  SYSTEM_CALL(SysPrctl, PrSetParentDeathSignal, SigKill);
  twPinThreads();
  twRunImage(imageFile, kernel, launchAndTime);
  twWrite(timePipe, &quickest, sizeof quickest);
  twExitProcess(0);
}

/// The caller sends nothing during a launch, so any input means it has gone.
static void awaitChildOrHangUp(int timePipe, long child) {
  struct {
    int file;
    short wanted;
    short found;
  } files[] = {{timePipe, PollIn, 0}, {Input, PollIn, 0}};
  while (SYSTEM_CALL(SysPpoll, (long)files, 2) <= 0)
    continue;
  if (files[1].found) {
    SYSTEM_CALL(SysKill, child, SigKill);
    fail("the caller has gone");
  }
}

static TwRelayReply runInChild(int imageFile, const TwKernel *kernel) {
  int timePipe[2] = {0, 0};
  if (SYSTEM_CALL(SysPipe2, (long)timePipe) < 0)
    fail("cannot create a pipe");
  long child = SYSTEM_CALL(SysClone, SigChld);
  if (child < 0)
    fail("cannot start a process");
  if (child == 0)
    runAsChild(imageFile, kernel, timePipe[1]);
  SYSTEM_CALL(SysClose, timePipe[1]);
  awaitChildOrHangUp(timePipe[0], child);

  TwRelayReply reply = {0};
  twRead(timePipe[0], &reply.nanoseconds, sizeof reply.nanoseconds);
  int status = 0;
  SYSTEM_CALL(SysWait4, child, (long)&status);
  reply.signal = (uint64_t)(status & SignalOfWaitStatus);
  return reply;
}

void twRelayLaunch(const TwKernel *kernel) {
  greet();
  int logFile = createMemoryFile(0);
  TwRelayReply reply = runInChild(receiveImage(logFile), kernel);

  reply.logBytes = twGetFileSize(logFile);
  SYSTEM_CALL(SysLseek, logFile, 0, SeekSet);
  const void *log = receiveIntoNewPages(logFile, reply.logBytes);
  sendMessage(TW_MESSAGE_MARK "finished\n", &reply, sizeof reply);
  send(log, reply.logBytes);
  for (uint64_t index = 0; index < request.rangeCount; ++index)
    send(image + ranges[index].offset, ranges[index].bytes);
  twExitProcess(0);
}
