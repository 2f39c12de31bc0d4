#include "runtime/cpu/runner/Runner.h"

#include "runtime/Signal.h"
#include "runtime/cpu/runner/Process.h"

/// Global, because the fault handler needs it. A runner has only one.
static TwImage *image;

/// A record that ends the process keeps this lock, so that it stays the last.
static TwLock logLock;

static size_t measureText(const char *text) {
  size_t length = 0;
  while (text[length])
    ++length;
  return length;
}

static void appendToLog(const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    long written =
        twWrite(image->logFile, (const char *)data + done, bytes - done);
    if (written <= 0)
      twExitProcess(1);
    done += (size_t)written;
  }
}

static void appendRecord(TwRecord *record, const char *text) {
  record->textBytes = measureText(text);
  appendToLog(record, sizeof *record);
  appendToLog(text, record->textBytes);
}

static _Noreturn void endLaunch(TwRecord record, const char *text) {
  twAcquire(&logLock);
  appendRecord(&record, text);
  twExitProcess(0);
}

static _Noreturn void refuseLaunch(const char *reason) {
  endLaunch((TwRecord){.kind = TwRecordRefusal}, reason);
}

static void logFault(int signal, const char *address) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)image;
  endLaunch(
      (TwRecord){.kind = TwRecordFault,
                 .valueCount = 3,
                 .values = {(uint64_t)signal, offset, (uintptr_t)address}},
      "");
}

static void logPrint(void *context, const TwProgram *program,
                     const char *format, const uint64_t *values,
                     int32_t count) {
  (void)context;
  TwRecord record = {
      .kind = TwRecordPrint, .valueCount = count, .program = *program};
  for (int32_t index = 0; index < count; ++index)
    record.values[index] = values[index];
  twAcquire(&logLock);
  appendRecord(&record, format);
  twRelease(&logLock);
}

/// Exits at once, since other programs may be waiting for the one that failed.
static void logAssertion(void *context, const TwProgram *program,
                         const char *message, const char *file, int32_t line,
                         int32_t column) {
  (void)context;
  size_t messageBytes = measureText(message) + 1;
  size_t fileBytes = measureText(file);
  TwRecord record = {.kind = TwRecordAssertion,
                     .valueCount = 2,
                     .textBytes = messageBytes + fileBytes,
                     .program = *program,
                     .values = {(uint64_t)line, (uint64_t)column}};
  twAcquire(&logLock);
  appendToLog(&record, sizeof record);
  appendToLog(message, messageBytes);
  appendToLog(file, fileBytes);
  twExitProcess(0);
}

static TwImage *mapImage(int file, char *reserved, size_t bytes) {
  char *aligned = reserved + (-(uintptr_t)reserved % TwImageAlignment);
  return reserved && twMapFile(file, 0, aligned, bytes) ? (TwImage *)aligned
                                                        : NULL;
}

static const TwImageArgument *getImageArguments(void) {
  return (const TwImageArgument *)(image + 1);
}

static const TwImageGuard *getImageGuards(void) {
  return (const TwImageGuard *)(getImageArguments() + image->argumentCount);
}

static const TwImageMapping *getImageMappings(void) {
  return (const TwImageMapping *)(getImageGuards() + image->guardCount);
}

static void addMappings(int file) {
  for (uint64_t index = 0; index < image->mappingCount; ++index) {
    TwImageMapping mapping = getImageMappings()[index];
    char *address = (char *)mapping.address;
    if (twReserveAddresses(address, mapping.bytes) != address)
      endLaunch((TwRecord){.kind = TwRecordAddressTaken}, "");
    if (!twMapFile(file, mapping.offset, address, mapping.bytes))
      refuseLaunch("cannot map the buffers at their addresses");
  }
}

static void removeMappings(void) {
  for (uint64_t index = 0; index < image->mappingCount; ++index)
    twFreePages((char *)getImageMappings()[index].address,
                getImageMappings()[index].bytes);
}

static void raiseGuards(void) {
  const TwImageGuard *guards = getImageGuards();
  for (uint64_t index = 0; index < image->guardCount; ++index)
    if (!twForbidAccess((char *)image + guards[index].offset,
                        guards[index].bytes))
      refuseLaunch("cannot protect the pages around the buffers");
}

static void resolveArguments(uint64_t *slots) {
  for (uint32_t index = 0; index < image->argumentCount; ++index) {
    TwImageArgument argument = getImageArguments()[index];
    slots[index] = argument.value + (argument.isOffset ? (uintptr_t)image : 0);
  }
}

static TwEntry *sampledEntry;

static void runIfSampled(const uint64_t *arguments, void *scratch,
                         const TwProgram *program) {
  uint64_t linearId = 0;
  for (int axis = 2; axis >= 0; --axis)
    linearId = (linearId * (uint64_t)program->count[axis]) +
               (uint64_t)program->id[axis];
  if (linearId < image->sampleSize)
    sampledEntry(arguments, scratch, program);
}

static void launchImage(TwKernel kernel, TwLauncher *launch) {
  if (image->sampleSize != 0) {
    sampledEntry = kernel.entry;
    kernel.entry = runIfSampled;
  }
  size_t slotBytes = (image->argumentCount + (size_t)1) * sizeof(uint64_t);
  uint64_t *slots = twAllocatePages(slotBytes);
  TwPool *pool = twCreatePool(image->threadCount);
  if (!slots || !pool)
    refuseLaunch("there is not enough memory for that many threads");
  resolveArguments(slots);

  TwHooks hooks = {.print = logPrint, .assertionFailed = logAssertion};
  TwStatus status = launch(pool, &kernel, slots, image->grid, &hooks);
  if (status != TwSuccess)
    refuseLaunch(twDescribeStatus(status));
  twDestroyPool(pool);
  twFreePages(slots, slotBytes);
}

void twRunImage(int imageFile, const TwKernel *kernel, TwLauncher *launch) {
  size_t bytes = twGetFileSize(imageFile);
  char *reserved = twReserveAddresses(NULL, bytes + TwImageAlignment);
  image = mapImage(imageFile, reserved, bytes);
  if (!image)
    twExitProcess(1);
  if (kernel->argumentCount != image->argumentCount)
    refuseLaunch("the kernel takes a different number of arguments");
  raiseGuards();
  addMappings(imageFile);
  twCatchFaults(logFault);
  launchImage(*kernel, launch);
  removeMappings();
  appendRecord(&(TwRecord){.kind = TwRecordSuccess}, "");
  twFreePages(reserved, bytes + TwImageAlignment);
}

static int parseDescriptor(const char *digits) {
  int number = 0;
  for (; *digits; ++digits)
    number = (number * 10) + (*digits - '0');
  return number;
}

void twServeLaunches(const char *imageFile, const char *socketFile,
                     const TwKernel *kernel) {
  int socket = parseDescriptor(socketFile);
  char token = 0;
  while (twRead(socket, &token, 1) == 1) {
    twRunImage(parseDescriptor(imageFile), kernel, twLaunch);
    twWrite(socket, &token, 1);
  }
  twExitProcess(0);
}
