#include "core/execute/launchfile/LaunchData.h"

#include "core/execute/launchfile/Npy.h"
#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "runtime/bundle/Bundle.h"
#include "runtime/bundle/Elements.h"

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

static Error pointIntoBuffer(const Alias &alias, Argument &argument,
                             const KernelCall &call) {
  const Argument &owner = call.arguments[alias.argument];
  const Buffer &buffer = call.buffers[owner.buffer];
  argument.buffer = owner.buffer;
  argument.byteOffset =
      owner.byteOffset + alias.offset * getByteWidth(argument.type.element);
  if (argument.byteOffset > buffer.bytes.size())
    return makeError("offset {0} lies outside '{1}'", alias.offset,
                     buffer.name);
  return Error::success();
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

  ScalarType type = argument.type.element;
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
  return Error::success();
}

static Error checkScalarPromise(const Parameter &parameter,
                                const Argument &argument) {
  ScalarType type = argument.type.element;
  if (!parameter.divisibility || getFloatSemantics(type))
    return Error::success();
  uint64_t magnitude =
      isSignedInteger(type)
          ? AbsoluteValue(SignExtend64(argument.bits, getBitWidth(type)))
          : argument.bits;
  if (magnitude % *parameter.divisibility == 0)
    return Error::success();
  return makeError("{0} breaks the promise of divisibility {1}",
                   formatElement(argument.bits, type), *parameter.divisibility);
}

/// Checks a pointer's promises, and aligns its buffer to keep them.
static Error keepPointerPromises(const Parameter &parameter,
                                 const Argument &argument, Buffer &buffer) {
  uint64_t divisibility = parameter.divisibility.value_or(1);
  if (!isPowerOf2_64(divisibility))
    return makeError("a pointer's divisibility must be a power of two, but is "
                     "{0}",
                     divisibility);
  divisibility =
      std::max<uint64_t>(divisibility, getByteWidth(argument.type.element));
  if (argument.byteOffset % divisibility != 0)
    return makeError("it points {0} bytes into '{1}', which is no multiple of "
                     "its divisibility, {2}",
                     argument.byteOffset, buffer.name, divisibility);
  if (parameter.pointerRange == 32U && buffer.bytes.size() > INT32_MAX)
    return makeError("pointer_range 32 promises less than 2 GiB, but the "
                     "buffer has {0} bytes",
                     buffer.bytes.size());
  buffer.alignment = std::max(buffer.alignment, divisibility);
  return Error::success();
}

static Error loadArgument(const LaunchArgument &source,
                          const Parameter &parameter, KernelCall &call) {
  Argument argument{source.parameter.name, source.parameter.type};
  if (Error error = loadContent(source, argument, call))
    return error;
  call.arguments.push_back(argument);
  if (!argument.type.isPointer)
    return checkScalarPromise(parameter, argument);
  return keepPointerPromises(parameter, argument,
                             call.buffers[argument.buffer]);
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

static bool isClose(uint64_t gotBits, uint64_t wantBits, ScalarType type,
                    const Expectation &expectation) {
  return gotBits == wantBits ||
         isCloseEnough(
             decodeElement(gotBits, type), decodeElement(wantBits, type),
             getFloatSemantics(type) != nullptr, expectation.relativeTolerance,
             expectation.absoluteTolerance);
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

static Error checkBuffer(const Buffer &got, const Expectation &expectation) {
  Expected<Buffer> want = readExpected(got, expectation);
  if (!want)
    return want.takeError();
  uint64_t count = getElementCount(got);
  uint64_t wrong = 0;
  uint64_t first = 0;
  for (uint64_t index = 0; index < count; ++index) {
    if (isClose(readElement(got, index), readElement(*want, index), got.element,
                expectation))
      continue;
    if (wrong++ == 0)
      first = index;
  }
  if (wrong == 0)
    return Error::success();
  return makeError("{0} of {1} elements are wrong; element {2} is {3}, but {4} "
                   "was expected",
                   wrong, count, first,
                   formatElement(readElement(got, first), got.element),
                   formatElement(readElement(*want, first), got.element));
}

Expected<unsigned> checkExpectations(const LaunchFile &launch,
                                     const KernelCall &call) {
  unsigned checked = 0;
  for (auto [source, argument] : zip_equal(launch.arguments, call.arguments)) {
    const std::optional<Expectation> &expectation = source.expectation;
    if (!expectation)
      continue;
    if (Error error = checkBuffer(call.buffers[argument.buffer], *expectation))
      return blameArgument(launch, argument.name, std::move(error));
    ++checked;
  }
  return checked;
}

void moveIntoBundle(KernelCall &call, Bundle &bundle) {
  bundle.kernel = call.kernel;
  bundle.grid = call.grid;
  for (Buffer &buffer : call.buffers) {
    BundledBuffer &moved = bundle.buffers.emplace_back();
    moved.name = buffer.name;
    moved.type = getName(buffer.element);
    moved.alignment = buffer.alignment;
    moved.bytes = std::exchange(buffer.bytes, {});
    raw_string_ostream header(moved.npyHeader);
    writeNpy(buffer, header);
  }
  for (const Argument &argument : call.arguments)
    bundle.arguments.push_back(
        argument.type.isPointer
            ? BundledArgument{argument.byteOffset, argument.buffer}
            : BundledArgument{argument.bits});
}

Error completeBundle(const LaunchFile &launch, KernelCall call,
                     Bundle &bundle) {
  std::vector<std::optional<BundledExpectation>> expected(call.buffers.size());
  for (auto [source, argument] : zip_equal(launch.arguments, call.arguments)) {
    const std::optional<Expectation> &expectation = source.expectation;
    if (!expectation)
      continue;
    Expected<Buffer> want =
        readExpected(call.buffers[argument.buffer], *expectation);
    if (!want)
      return blameArgument(launch, argument.name, want.takeError());
    if (expected[argument.buffer])
      return blameArgument(
          launch, argument.name,
          makeError("a bundle holds one 'expect' for each buffer, and an "
                    "earlier argument has one for this buffer"));
    expected[argument.buffer] = {std::move(want->bytes),
                                 expectation->relativeTolerance,
                                 expectation->absoluteTolerance};
  }
  moveIntoBundle(call, bundle);
  for (auto [buffer, expectation] : zip_equal(bundle.buffers, expected))
    buffer.expectation = std::move(expectation);
  return Error::success();
}

} // namespace tilewright
