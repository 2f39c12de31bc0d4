#include "python/native/Native.h"

#include <cstring>

namespace tilewright::python {

PyObject *decode(TilewrightBytes text) {
  return PyUnicode_DecodeUTF8(text.data, static_cast<Py_ssize_t>(text.size),
                              "replace");
}

static void raiseError(const char *exception, const TilewrightError *error) {
  Object errors(PyImport_ImportModule("tilewright.errors"));
  if (!errors)
    return;
  const char *message = tilewrightGetMessage(error);
  PyObject *text = decode({message, std::strlen(message)});
  auto [resource, required, limit] = tilewrightGetShortage(error);
  Object raised(
      resource ? PyObject_CallMethod(errors.get(), "OutOfResources", "KKsN",
                                     required, limit, resource, text)
               : PyObject_CallMethod(errors.get(), exception, "N", text));
  if (raised)
    PyErr_SetObject(Object(PyObject_Type(raised.get())).get(), raised.get());
}

bool check(const char *exception, TilewrightError *error) {
  // A signal handler's exception, such as KeyboardInterrupt, comes first.
  if (error && !PyErr_Occurred())
    raiseError(exception, error);
  tilewrightFreeError(error);
  return !PyErr_Occurred();
}

} // namespace tilewright::python
