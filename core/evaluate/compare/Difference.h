// Whether two runs of a launch differ by more than rounding explains.
#pragma once

#include "core/evaluate/compare/Reference.h"
#include "core/evaluate/compare/Verdict.h"

namespace tilewright {

/// `input` with wrong values in the outputs that the kernel only writes, so
/// that code which leaves one out cannot be right by luck.
KernelCall poisonOutputs(const KernelCall &input, const Reference &reference);

/// Judges one buffer of a target's run on `poisonOutputs(input, want)`.
Judgement compareWithRun(const KernelCall &input, const KernelCall &got,
                         const Reference &want, unsigned buffer);

/// Judges one buffer of another computation that should give the same results.
Judgement compareWithReference(const KernelCall &input, const Reference &got,
                               const Reference &want, unsigned buffer);

/// Whether the kernel computes values for the buffer, but only NaNs and
/// infinities, which wrong code would give as well.
bool hasNoFiniteResult(const Reference &reference, unsigned buffer);

} // namespace tilewright
