// From Python's values to the arguments of the C API.

#pragma once

#include "python/native/Native.h"

namespace tilewright::python {

struct Parameter {
  std::string name;
  /// Triton's, such as "*fp32", "i32" or "u64".
  std::string type;
  /// The width of an integer.
  int bits = 0;
  /// Its place among the arguments that Triton passes, constants included.
  Py_ssize_t position = 0;

  bool isPointer() const { return type.front() == '*'; }
};

/// A pointer is an address, or a tuple (address, memory, bytes, read-only).
bool readArgument(PyObject *value, const Parameter &parameter,
                  TilewrightArgument &argument, bool &isReadOnly);

/// The address of a tensor whose attribute of the name `isInPlace` is true, or
/// the value itself if it is an address. Null, with no exception set, for
/// anything else.
Object findAddress(PyObject *value, PyObject *isInPlace);

bool isWriteProtected(const void *address);

/// Reads a list of such tuples.
bool readAllocations(PyObject *list,
                     std::vector<TilewrightAllocation> &allocations);

} // namespace tilewright::python
