// Triton specializes each argument of each launch. Sending only the rare ones
// through Python keeps a launch as quick as it is without Tilewright.

#include "python/native/Native.h"

#include <algorithm>

namespace tilewright::python {

using FastFunction = PyObject *(*)(PyObject *, PyObject *const *, Py_ssize_t);

/// As Triton has one such function, so do we.
static struct {
  FastFunction usual;
  PyObject *usualSelf;
  std::vector<PyTypeObject *> rareTypes;
  PyObject *forRare;
} choices;

static bool isRare(PyObject *value) {
  return !PyLong_CheckExact(value) &&
         std::ranges::any_of(choices.rareTypes, [&](PyTypeObject *type) {
           return PyObject_TypeCheck(value, type);
         });
}

static PyObject *specialize(PyObject * /*self*/, PyObject *const *arguments,
                            Py_ssize_t count) {
  // The backend, the value and three flags.
  if (count != 5 || !isRare(arguments[1]))
    return choices.usual(choices.usualSelf, arguments, count);
  return PyObject_CallFunctionObjArgs(choices.forRare, arguments[0],
                                      arguments[1], arguments[2], arguments[3],
                                      arguments[4], nullptr);
}

PyObject *makeSpecializer(PyObject * /*module*/, PyObject *arguments) {
  PyObject *usual = nullptr;
  PyObject *types = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O!O", &PyCFunction_Type, &usual,
                        &PyTuple_Type, &types, &choices.forRare))
    return nullptr;
  if (PyCFunction_GetFlags(usual) != METH_FASTCALL)
    return PyErr_Format(PyExc_TypeError,
                        "Tilewright does not know this release of Triton: "
                        "%R has another calling convention",
                        usual);
  choices.usual = castFunction<FastFunction>(PyCFunction_GetFunction(usual));
  choices.usualSelf = PyCFunction_GetSelf(usual);
  for (Py_ssize_t index = 0; index < PyTuple_Size(types); ++index)
    choices.rareTypes.push_back(
        reinterpret_cast<PyTypeObject *>(PyTuple_GetItem(types, index)));

  static PyMethodDef definition = {
      "specialize", castFunction<PyCFunction>(&specialize), METH_FASTCALL};
  // Being the function's own object keeps all the arguments alive.
  return PyCFunction_New(&definition, arguments);
}

} // namespace tilewright::python
