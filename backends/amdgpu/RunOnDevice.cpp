#include "backends/amdgpu/RunOnDevice.h"

#include "backends/amdgpu/Emulator/Abi.h"
#include "backends/amdgpu/Options.h"
#include "core/support/Cancellation.h"
#include "core/support/Error.h"
#include "runtime/gpu/Hip.h"

#include <cstring>

namespace tilewright::amdgpu {
namespace {

/// The explicit arguments. HIP appends the hidden ones.
struct ArgumentBlock {
  std::vector<uint8_t> bytes;
  std::vector<TwGpuPointer> pointers;
};

/// Pointer slots left over stay null, as in the emulator.
llvm::Expected<ArgumentBlock> layOutArguments(const emulator::Kernel &kernel,
                                              const KernelCall &call) {
  ArgumentBlock block;
  llvm::ArrayRef<Argument> remaining = call.arguments;
  for (const emulator::ArgumentSlot &slot : kernel.slots) {
    if (slot.kind.starts_with("hidden_"))
      continue;
    block.bytes.resize(std::max(block.bytes.size(), slot.offset + slot.size));
    if (remaining.empty() && slot.kind == "global_buffer")
      continue;
    if (remaining.empty())
      return makeError("the code object's kernel takes more arguments");

    const Argument &argument = remaining.consume_front();
    bool isPointer = argument.type.isPointer;
    if (slot.size !=
        (isPointer ? sizeof(uint64_t) : getByteWidth(argument.type.element)))
      return makeError("the code object's kernel takes another type for '{0}'",
                       argument.name);
    std::memcpy(&block.bytes[slot.offset],
                isPointer ? &argument.byteOffset : &argument.bits, slot.size);
    if (isPointer)
      block.pointers.push_back({slot.offset, argument.buffer});
  }
  if (!remaining.empty())
    return makeError("the code object's kernel takes fewer arguments");
  return block;
}

} // namespace

llvm::Error runOnDevice(llvm::StringRef codeObject, KernelCall &call,
                        const RunOptions &options, bool hasLog) {
  llvm::Expected<emulator::Kernel> kernel =
      emulator::loadKernel(codeObject, call.kernel, /*imageAddress=*/0);
  if (!kernel)
    return kernel.takeError();
  if (llvm::Error error = emulator::checkGrid(*kernel, call.grid))
    return error;
  llvm::Expected<ArgumentBlock> arguments = layOutArguments(*kernel, call);
  if (!arguments)
    return arguments.takeError();
  auto buffers = llvm::map_to_vector(call.buffers, [](Buffer &buffer) {
    return TwGpuBuffer{buffer.bytes.data(), buffer.bytes.size(),
                       buffer.alignment};
  });
  if (hasLog)
    buffers.back().outlivesFaults = true;

  TwGpuLaunch launch = {.code = codeObject.data(),
                        .kernel = call.kernel.c_str(),
                        .dynamicSharedBytes = options.values.get(kDynamicLds),
                        .arguments = arguments->bytes.data(),
                        .argumentBytes = arguments->bytes.size(),
                        .buffers = buffers.data(),
                        .bufferCount = buffers.size(),
                        .pointers = arguments->pointers.data(),
                        .pointerCount = arguments->pointers.size(),
                        .isCooperative = options.isCooperative,
                        .isCancelled = isLaunchCancelled};
  llvm::copy(call.grid, std::begin(launch.grid));
  llvm::copy(kernel->workgroupShape, std::begin(launch.workgroup));
  const char *reason = "there is none";
  if (twLaunchOnHip(&launch, &reason) != TwGpuSuccess)
    return makeError("the launch failed on the GPU: {0}", reason);
  return llvm::Error::success();
}

} // namespace tilewright::amdgpu
