// Turns device prints and failed assertions into text.

#include "runtime/Runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Text {
  char *buffer;
  size_t size;
  size_t length;
} Text;

static void appendText(Text *text, const char *format, ...) {
  size_t room = text->length < text->size ? text->size - text->length : 0;
  va_list rest;
  va_start(rest, format);
  int added =
      vsnprintf(room ? text->buffer + text->length : NULL, room, format, rest);
  va_end(rest);
  if (added > 0)
    text->length += (size_t)added;
}

/// Appends `value` as the conversion at `start` asks, and returns the length of
/// that conversion, or 0 if there is no valid one.
static size_t appendValue(Text *text, const char *start, uint64_t value) {
  enum { MaxPrefixLength = 12 };
  size_t prefixLength = 1 + strspn(start + 1, "0123456789.#+- ");
  char letter = start[prefixLength];
  if (prefixLength > MaxPrefixLength || !letter || !strchr("diuxfeg", letter))
    return 0;

  char conversion[MaxPrefixLength + sizeof "lld"];
  int isFloat = strchr("feg", letter) != NULL;
  snprintf(conversion, sizeof conversion, "%.*s%s%c", (int)prefixLength, start,
           isFloat ? "" : "ll", letter);
  if (isFloat) {
    double real = 0;
    memcpy(&real, &value, sizeof real);
    appendText(text, conversion, real);
  } else {
    appendText(text, conversion, (unsigned long long)value);
  }
  return prefixLength + 1;
}

size_t twFormatPrint(char *buffer, size_t size, const TwProgram *program,
                     const char *format, const uint64_t *values,
                     int32_t count) {
  Text text = {.size = size};
  text.buffer = buffer;
  appendText(&text, "pid (%d, %d, %d) ", program->id[0], program->id[1],
             program->id[2]);
  for (int32_t used = 0; *format;) {
    size_t length = 0;
    if (*format == '%' && used < count)
      length = appendValue(&text, format, values[used]);
    if (length > 0) {
      ++used;
      format += length;
    } else {
      appendText(&text, "%c", *format);
      format += strncmp(format, "%%", 2) == 0 ? 2 : 1;
    }
  }
  return text.length;
}

static void printToStdout(void *context, const TwProgram *program,
                          const char *format, const uint64_t *values,
                          int32_t count) {
  (void)context;
  size_t size = twFormatPrint(NULL, 0, program, format, values, count) + 1;
  char *line = malloc(size);
  if (!line)
    return;
  twFormatPrint(line, size, program, format, values, count);
  puts(line);
  free(line);
}

static void reportToStderr(void *context, const TwProgram *program,
                           const char *message, const char *file, int32_t line,
                           int32_t column) {
  (void)context;
  fprintf(stderr,
          "%s:%d:%d: error: assertion failed in program (%d, %d, %d): %s\n",
          file, line, column, program->id[0], program->id[1], program->id[2],
          message);
}

const TwHooks twStdioHooks = {.print = printToStdout,
                              .assertionFailed = reportToStderr};
