// Enough of the element types to judge results without LLVM.

#pragma once

namespace tilewright {

/// Whether a result passes, given that its bits differ from those wanted.
bool isCloseEnough(double got, double want, bool isFloat,
                   double relativeTolerance, double absoluteTolerance);

} // namespace tilewright
