// Chooses how a tensor lies in shared memory between a write and a read.
//
// Shared memory serves one *line* of bytes in a cycle, one word from each bank.
// So an access is split into phases of as many lanes as fill a line, and is
// conflict-free if the lanes of a phase fall on different parts of the line.

#pragma once

#include "dialects/ttg/IR/LinearLayout.h"

namespace tilewright::ttg {

/// The bytes in a line of 32 banks.
inline constexpr unsigned kDefaultLineBytes = 128;

/// A layout in which both sides use vectors as wide as their registers allow,
/// the reader's being the wider, and which is free of bank conflicts for the
/// reader, and for the writer where its vectors are as wide.
LinearLayout chooseSharedLayout(const LinearLayout &writer,
                                const LinearLayout &reader, unsigned bitWidth,
                                unsigned readerLineBytes = kDefaultLineBytes,
                                unsigned writerLineBytes = kDefaultLineBytes);

/// How many elements, up to 128 bits, one access can move, given the offset of
/// each register.
unsigned getSharedVectorLength(const LinearLayout &offsets, unsigned bitWidth);

} // namespace tilewright::ttg
