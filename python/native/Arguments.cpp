#include "python/native/Arguments.h"

#include <bit>
#include <cerrno>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tilewright::python {

/// As in C, an unsigned type takes the negative numbers of its width too.
static int64_t readInteger(PyObject *value, const Parameter &parameter) {
  if (parameter.bits == 1)
    return PyObject_IsTrue(value);
  int overflow = 0;
  int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (int64_t high = number >> (parameter.bits - 1);
      overflow == 0 && (high == 0 || high == -1))
    return number;
  Object whole(PyNumber_Index(value));
  if (!whole)
    return 0;
  if (uint64_t bits = PyLong_AsUnsignedLongLong(whole.get());
      !PyErr_Occurred() && parameter.type.front() == 'u' &&
      bits >> (parameter.bits - 1) == 1)
    return static_cast<int64_t>(bits);
  PyErr_Clear();
  PyErr_Format(PyExc_OverflowError, "'%s' is %S, which does not fit in %s",
               parameter.name.c_str(), value, parameter.type.c_str());
  return 0;
}

static bool readPointer(PyObject *tuple, TilewrightArgument &argument,
                        bool &isReadOnly) {
  PyObject *address = nullptr;
  PyObject *memory = nullptr;
  Py_ssize_t bytes = 0;
  int flag = 0;
  if (!PyArg_ParseTuple(tuple, "OOnp", &address, &memory, &bytes, &flag))
    return false;
  argument.pointer = PyLong_AsVoidPtr(address);
  argument.memory = PyLong_AsVoidPtr(memory);
  argument.memoryBytes = bytes;
  isReadOnly = flag != 0;
  return !PyErr_Occurred();
}

bool readArgument(PyObject *value, const Parameter &parameter,
                  TilewrightArgument &argument, bool &isReadOnly) {
  argument.name = parameter.name.c_str();
  if (parameter.isPointer() && PyTuple_Check(value))
    return readPointer(value, argument, isReadOnly);
  if (parameter.isPointer())
    argument.pointer = PyLong_AsVoidPtr(value);
  else if (parameter.bits == 0)
    argument.real = PyFloat_AsDouble(value);
  else
    argument.integer = readInteger(value, parameter);
  return !PyErr_Occurred();
}

Object findAddress(PyObject *value, PyObject *isInPlace) {
  static PyObject *const dataPointer = PyUnicode_InternFromString("data_ptr");
  if (PyLong_Check(value))
    return Object(Py_NewRef(value));
  if (Object(PyObject_GetAttr(value, isInPlace)).get() == Py_True)
    return Object(PyObject_CallMethodObjArgs(value, dataPointer, nullptr));
  PyErr_Clear();
  return nullptr;
}

/// Has Linux add 0 to the word at the address, atomically. Where that would
/// fault, the call fails instead.
bool isWriteProtected(const void *address) {
  uint32_t unused = 0;
  long result = syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
                        std::bit_cast<uintptr_t>(address) & ~uintptr_t{3},
                        FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0));
  return result < 0 && errno == EFAULT;
}

bool readAllocations(PyObject *list,
                     std::vector<TilewrightAllocation> &allocations) {
  for (Py_ssize_t index = 0; index < PyList_Size(list); ++index) {
    TilewrightArgument read = {};
    bool isReadOnly = false;
    if (!readPointer(PyList_GetItem(list, index), read, isReadOnly))
      return false;
    allocations.push_back({read.memory, read.memoryBytes, isReadOnly});
  }
  return !PyErr_Occurred();
}

} // namespace tilewright::python
