// Sends the standard output to a file, so that a case can see what has been written by now.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "expect.h"

static FILE* captured_file;
static int uncaptured_stdout;

static inline void begin_capture(void) {
  fflush(stdout);
  captured_file = tmpfile();
  uncaptured_stdout = dup(STDOUT_FILENO);
  dup2(fileno(captured_file), STDOUT_FILENO);
}

static inline long captured_bytes(void) {
  struct stat file;
  fstat(fileno(captured_file), &file);
  return file.st_size;
}

// The caller frees the text.
static inline char* end_capture(void) {
  fflush(stdout);
  dup2(uncaptured_stdout, STDOUT_FILENO);
  close(uncaptured_stdout);
  const long bytes = captured_bytes();
  char* text = (char*)calloc(bytes + 1, 1);
  EXPECT_EQ(pread(fileno(captured_file), text, bytes, 0), bytes);
  fclose(captured_file);
  return text;
}

// That of a line printed with "line %07d\n".
enum { kLineBytes = 13 };

// Ends the capture, which must hold each such line below `count` once, and nothing else.
static inline void expect_lines(int count) {
  char* text = end_capture();
  int* seen = (int*)calloc(count, sizeof(int));
  if (EXPECT_EQ(strlen(text), (long)count * kLineBytes)) {
    for (const char* line = text; *line != '\0'; line += kLineBytes) {
      const int number = atoi(line + 5);
      if (strncmp(line, "line ", 5) == 0 && number >= 0 && number < count) {
        seen[number]++;
      }
    }
    EXPECT_EACH(i, count, seen[i], 1);
  }
  free(seen);
  free(text);
}
