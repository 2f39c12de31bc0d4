// An emulation of SpacemiT's matrix instructions, which QEMU does not have.

#pragma once

#include <stdbool.h>
#include <stdint.h>

/// For each function of the emulation. Their section lets QEMU's log leave them
/// out, and their names start with `twEmulate` so that other tools can too.
/// They run in the midst of vector code, so the compiler may not use vectors.
#define TW_EMULATION                                                           \
  __attribute__((section("twEmulate"), target("arch=rv64gc")))

/// Takes the registers that a SIGILL saved: the pc, then x1 to x31. If they
/// stand at a legal matrix instruction, changes them so that it is emulated
/// once the handler has returned. The emulation overwrites `tp`.
bool twEmulateAfterSignal(uintptr_t *registers);
