// The wording of a kernel's prints and failed assertions, on any device.

#pragma once

#include "runtime/KernelAbi.h"
#include "runtime/Launch.h"

namespace tilewright {

/// The line that a call of twPrint stands for, with its newline.
std::string formatPrint(const TwProgram &program, const std::string &format,
                        std::span<const uint64_t> values);

std::string formatAssertion(const TwProgram &program, std::string_view message);

} // namespace tilewright
