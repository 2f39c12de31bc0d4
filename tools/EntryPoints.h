// The tools as functions, so that the wheel holds one copy of LLVM for both of
// them and the C API.
#pragma once

extern "C" int tilewrightToolMain(int argc, char **argv);
extern "C" int tilewrightOptMain(int argc, char **argv);
