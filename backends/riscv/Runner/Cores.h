// Which cores the runner's threads run on.

#pragma once

/// From now on each thread stays on one of the cores that the process may use:
/// this thread on the first, and new threads on the next ones in turn.
void twPinThreads(void);

/// Pins the thread with that id to the next core, if threads are pinned.
void twPlaceThread(long thread);
