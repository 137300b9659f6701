// What a program needs of the process that hosts it: its parameters, its registration, and the loop that times it.
#pragma once
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double parameter(const char *name);
bool is_single_precision();
bool register_program(const char *name, void (*start)());

// Freed when the program ends.
void *allocate(size_t bytes);
// Returns once queued work has finished.
void fence();

#define PROGRAM(name, start) static const bool registered_##start = register_program(name, start)
#define REAL_PROGRAM(name, start) \
  static const bool registered_##start = \
      register_program(name, [] { is_single_precision() ? start<float>() : start<double>(); })

inline void print_value(double value) { printf("%.17g ", value); }

inline double seconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Answers a count with the seconds of that many runs, and 0 with the result. A negative count ends the program.
template <class Run, class Report> void serve(Run run, Report report) {
  for (long runs; scanf("%ld", &runs) == 1 && runs >= 0;) {
    fence();
    double start = seconds();
    for (long k = 0; k < runs; k++) run();
    fence();
    if (runs == 0) report();
    else print_value(seconds() - start);
    printf("\n");
    fflush(stdout);
  }
}
