// What a runner needs from the system, beyond runtime/System.h. Process.c
// provides it on a C library; a freestanding runner brings its own.

#pragma once

#include <stdbool.h>
#include <stddef.h>

size_t twGetFileSize(int file);

/// Claims addresses without any memory behind them: from `wanted` on, if that
/// is not null and they are free. Returns null on failure.
char *twReserveAddresses(char *wanted, size_t bytes);

/// Maps `file`, shared and writable, over addresses reserved before.
bool twMapFile(int file, size_t offset, char *address, size_t bytes);

bool twForbidAccess(char *address, size_t bytes);

/// Has `handler` called on a bad access, an illegal instruction or a trap.
void twCatchFaults(void (*handler)(int signal, const char *address));

/// Both return the number of bytes, or a negative number.
long twRead(int file, void *data, size_t bytes);
long twWrite(int file, const void *data, size_t bytes);

/// Ends every thread, with no clean-up.
_Noreturn void twExitProcess(int status);
