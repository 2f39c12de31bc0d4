#include "tools/EntryPoints.h"

int main(int argc, char **argv) { return tilewrightOptMain(argc, argv); }
