#include "core/execute/launchfile/LaunchData.h"

#include "core/execute/launchfile/Npy.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/Promises.h"

using namespace llvm;

namespace tilewright {

static Error blameArgument(const LaunchFile &launch, StringRef name,
                           Error error) {
  return makeErrorAt({launch.path}, "argument '{0}': {1}", name,
                     toString(std::move(error)));
}

static Expected<Buffer> readBuffer(StringRef path, ScalarType type) {
  constexpr uint64_t kRoomForHeader = 1 << 20;
  Expected<std::unique_ptr<MemoryBuffer>> file =
      readFile(path, kMaxBufferBytes + kRoomForHeader);
  if (!file)
    return file.takeError();
  Expected<Buffer> buffer = parseNpy((*file)->getBuffer(), type);
  if (!buffer)
    return makeError("cannot use {0}: {1}", path, toString(buffer.takeError()));
  return buffer;
}

static Expected<Buffer> generateBuffer(const GeneratedData &data,
                                       ScalarType type, uint64_t seed) {
  Expected<uint64_t> size = getByteSize(data.shape, type);
  if (!size)
    return size.takeError();
  Buffer buffer{.element = type, .shape = data.shape};
  buffer.bytes.resize(*size);
  fillBuffer(buffer, data.fill, seed);
  return buffer;
}

static Error addOffset(int64_t elements, Argument &argument,
                       const KernelCall &call) {
  const Buffer &buffer = call.buffers[argument.buffer];
  argument.bits += elements * getByteWidth(argument.element);
  if (argument.bits > buffer.bytes.size())
    return makeError("offset {0} lies outside '{1}'", elements, buffer.name);
  return Error::success();
}

static Error pointIntoBuffer(const Alias &alias, Argument &argument,
                             const KernelCall &call) {
  const Argument &owner = call.arguments[alias.argument];
  argument.buffer = owner.buffer;
  argument.bits = owner.bits;
  return addOffset(alias.offset, argument, call);
}

/// Gives `argument` its value, adding a buffer to `call` if it owns one.
static Error loadContent(const LaunchArgument &source, Argument &argument,
                         KernelCall &call) {
  if (const auto *scalar = std::get_if<ScalarValue>(&source.content)) {
    argument.bits = scalar->bits;
    return Error::success();
  }
  if (const auto *alias = std::get_if<Alias>(&source.content))
    return pointIntoBuffer(*alias, argument, call);

  ScalarType type = argument.element;
  const auto *stored = std::get_if<StoredData>(&source.content);
  Expected<Buffer> buffer =
      stored ? readBuffer(stored->path, type)
             : generateBuffer(std::get<GeneratedData>(source.content), type,
                              /*seed=*/call.arguments.size());
  if (!buffer)
    return buffer.takeError();
  buffer->name = argument.name;
  argument.buffer = call.buffers.size();
  call.buffers.push_back(std::move(*buffer));
  return addOffset(stored ? stored->offset : 0, argument, call);
}

/// Aligns a pointer's buffer, so that only its offset can break a promise.
static Error alignBuffer(const Parameter &parameter, const Argument &argument,
                         Buffer &buffer) {
  uint64_t divisibility = parameter.divisibility.value_or(1);
  if (!isPowerOf2_64(divisibility))
    return makeError("a pointer's divisibility must be a power of two, but is "
                     "{0}",
                     divisibility);
  uint64_t width = getByteWidth(argument.element);
  if (argument.bits % width != 0)
    return makeError("it points {0} bytes into '{1}', which is no multiple of "
                     "its element's size",
                     argument.bits, buffer.name);
  buffer.alignment = std::max({buffer.alignment, divisibility, width});
  return Error::success();
}

static Error loadArgument(const LaunchArgument &source,
                          const Parameter &parameter, KernelCall &call) {
  ArgumentType type = source.parameter.type;
  Argument argument{source.parameter.name, type.element, type.isPointer};
  if (Error error = loadContent(source, argument, call))
    return error;
  call.arguments.push_back(argument);
  uint64_t bufferBytes = 0;
  if (argument.isPointer) {
    Buffer &buffer = call.buffers[argument.buffer];
    if (Error error = alignBuffer(parameter, argument, buffer))
      return error;
    bufferBytes = buffer.bytes.size();
  }
  if (Error error = checkPromises(parameter, argument.bits, bufferBytes))
    return makeError("it {0}", toString(std::move(error)));
  return Error::success();
}

Expected<KernelCall> loadCall(const LaunchFile &launch, StringRef kernel,
                              ArrayRef<Parameter> parameters,
                              const Constants &constants) {
  KernelCall call{kernel.str()};
  if (Error error = launch.evaluateGrid(constants).moveInto(call.grid))
    return error;
  for (auto [source, parameter] : zip_equal(launch.arguments, parameters))
    if (Error error = loadArgument(source, parameter, call))
      return blameArgument(launch, source.parameter.name, std::move(error));
  return call;
}

static Expected<Buffer> readExpected(const Buffer &got,
                                     const Expectation &expectation) {
  Expected<Buffer> want = readBuffer(expectation.path, got.element);
  if (want && getElementCount(*want) != getElementCount(got))
    return makeError("it has {0} elements, but {1} has {2}",
                     getElementCount(got), expectation.path,
                     getElementCount(*want));
  return want;
}

Expected<std::vector<ExpectedResult>>
loadExpectedResults(const LaunchFile &launch, const KernelCall &call) {
  std::vector<ExpectedResult> results;
  for (auto [source, argument] : zip_equal(launch.arguments, call.arguments)) {
    const std::optional<Expectation> &expectation = source.expectation;
    if (!expectation)
      continue;
    Expected<Buffer> want =
        readExpected(call.buffers[argument.buffer], *expectation);
    if (!want)
      return blameArgument(launch, argument.name, want.takeError());
    results.push_back({argument.name, argument.buffer, std::move(want->bytes),
                       expectation->relativeTolerance,
                       expectation->absoluteTolerance});
  }
  return results;
}

} // namespace tilewright
