#include "tools/EntryPoints.h"

int main(int argc, char **argv) { return tilewrightToolMain(argc, argv); }
