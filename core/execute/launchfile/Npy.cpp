#include "core/execute/launchfile/Npy.h"

#include "core/support/Elements.h"
#include "core/support/Error.h"
#include "runtime/bundle/NpyWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

#include <algorithm>

using namespace llvm;

namespace tilewright {
namespace {

struct NpyHeader {
  /// As "f4": a kind and a size.
  StringRef code;
  bool isBigEndian = false;
  bool isColumnMajor = false;
  std::vector<int64_t> shape;
};

} // namespace

/// NumPy's name for a type code, such as "float32" for "f4".
static std::string describeTypeCode(StringRef code) {
  StringRef kind = StringSwitch<StringRef>(code.take_front())
                       .Case("f", "float")
                       .Case("i", "int")
                       .Case("u", "uint")
                       .Case("c", "complex")
                       .Default("");
  unsigned bytes = 0;
  if (kind.empty() || code.drop_front().getAsInteger(10, bytes))
    return code == "b1" ? "bool" : ("'" + code + "'").str();
  return kind.str() + std::to_string(8 * bytes);
}

/// What follows `key` in the header, which is a Python dictionary.
static StringRef findValue(StringRef dictionary, StringRef key) {
  return dictionary.split(key).second.split(':').second.ltrim();
}

static std::optional<std::vector<int64_t>> parseShape(StringRef text) {
  if (!text.consume_front("("))
    return std::nullopt;
  std::vector<int64_t> shape;
  text = text.ltrim();
  while (!text.consume_front(")")) {
    int64_t size = 0;
    if (text.consumeInteger(10, size) || size < 0)
      return std::nullopt;
    shape.push_back(size);
    text = text.ltrim("L, ");
  }
  return shape;
}

/// Says what a file that is no .npy file seems to be, and what to do.
static const char *describeOtherFile(StringRef file) {
  if (file.empty())
    return "it is empty";
  if (file.starts_with("PK"))
    return "it is a zip archive, as numpy.savez (.npz) and torch.save write; "
           "save each array to a .npy file of its own with numpy.save";
  if (file.starts_with("version https://git-lfs"))
    return "it is a Git LFS pointer; get the data with `git lfs pull`";
  return "it is not a .npy file; write the array with numpy.save";
}

/// Reads the header and removes it from `file`.
static Expected<NpyHeader> consumeHeader(StringRef &file) {
  if (!file.consume_front(kNpyMagic))
    return makeError("{0}", describeOtherFile(file));
  if (file.size() < 6)
    return makeError("it ends inside its header");
  unsigned version = static_cast<uint8_t>(file.front());
  if (version < 1 || version > 3)
    return makeError("it has .npy version {0}, but 1 to 3 are known", version);
  size_t length = version == 1 ? support::endian::read16le(file.data() + 2)
                               : support::endian::read32le(file.data() + 2);
  file = file.drop_front(version == 1 ? 4 : 6);
  if (length > file.size())
    return makeError("it ends inside its header");
  StringRef dictionary = file.take_front(length);
  file = file.drop_front(length);

  std::optional<std::vector<int64_t>> shape =
      parseShape(findValue(dictionary, "shape"));
  StringRef code = findValue(dictionary, "descr");
  if (!shape || !(code.consume_front("'") || code.consume_front("\"")))
    return makeError("its header does not describe a plain array");
  NpyHeader header;
  header.isBigEndian = code.starts_with(">");
  header.code = code.ltrim("<>|=").take_while(isAlnum);
  header.isColumnMajor =
      findValue(dictionary, "fortran_order").starts_with("True");
  header.shape = std::move(*shape);
  return header;
}

static void copyToRowMajor(StringRef columnMajor, Buffer &buffer) {
  unsigned width = getByteWidth(buffer.element);
  for (uint64_t to = 0; to < getElementCount(buffer); ++to) {
    uint64_t from = 0;
    uint64_t rest = to;
    for (int64_t size : reverse(buffer.shape)) {
      from = from * size + rest % size;
      rest /= size;
    }
    llvm::copy(columnMajor.substr(from * width, width),
               &buffer.bytes[to * width]);
  }
}

static void swapByteOrder(Buffer &buffer) {
  unsigned width = getByteWidth(buffer.element);
  for (auto at = buffer.bytes.begin(); at != buffer.bytes.end(); at += width)
    std::reverse(at, at + width);
}

/// NumPy lacks these types, so their files hold bits.
static bool isStoredAsBits(ScalarType type) {
  return isFloat(type) && getNpyTypeCode(type).front() == 'u';
}

/// The type in a launch file that is stored with `code` and holds its values.
static std::optional<ScalarType> findTypeOfCode(StringRef code) {
  for (const ScalarTypeInfo &info : getScalarTypes())
    if (getNpyTypeCode(info.type) == code && !isStoredAsBits(info.type))
      return info.type;
  return std::nullopt;
}

static Error checkTypeCode(StringRef code, ScalarType type) {
  // What numpy.save makes of the types of ml_dtypes.
  bool isRawBits = code == "V" + std::to_string(getByteWidth(type)) ||
                   (code == "f1" && type == ScalarType::Fp8E5);
  if (code == getNpyTypeCode(type) || (isRawBits && isStoredAsBits(type)))
    return Error::success();

  std::string stored = describeTypeCode(getNpyTypeCode(type));
  std::string remedy =
      isStoredAsBits(type)
          ? formatv("convert the array to {0} and save its bits with "
                    ".view(\"{1}\")",
                    getName(type), stored)
                .str()
          : formatv("save the array with .astype(\"{0}\")", stored).str();
  if (std::optional<ScalarType> held = findTypeOfCode(code))
    remedy += formatv(", or make the argument's type *{0}", getName(*held));
  return makeError("it holds {0}, but {1} is stored as {2}; {3}",
                   describeTypeCode(code), getName(type), stored, remedy);
}

Expected<Buffer> parseNpy(StringRef file, ScalarType type) {
  Expected<NpyHeader> header = consumeHeader(file);
  if (!header)
    return header.takeError();
  if (Error error = checkTypeCode(header->code, type))
    return error;
  Expected<uint64_t> size = getByteSize(header->shape, type);
  if (!size)
    return size.takeError();
  if (file.size() < *size)
    return makeError("it has {0} bytes of data, but its shape needs {1}",
                     file.size(), *size);

  Buffer buffer;
  buffer.element = type;
  buffer.shape = header->shape;
  buffer.bytes.assign(file.bytes_begin(), file.bytes_begin() + *size);
  if (header->isColumnMajor)
    copyToRowMajor(file, buffer);
  if (header->isBigEndian)
    swapByteOrder(buffer);
  return buffer;
}

void writeNpy(const Buffer &buffer, raw_ostream &os) {
  os << makeNpyHeader(buffer) << toStringRef(buffer.bytes);
}

} // namespace tilewright
