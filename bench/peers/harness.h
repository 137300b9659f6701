// The main loop of a peer in C or C++. The program defines set_up, run and report.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_up(void);
static void run(void);
static void report(void);

static char **arguments;

static inline double parameter(const char *name) {
  size_t length = strlen(name);
  for (char **each = arguments; *each; each++) {
    if (strncmp(*each, name, length) == 0 && (*each)[length] == '=') return atof(*each + length + 1);
  }
  fprintf(stderr, "The parameter %s is missing.\n", name);
  exit(1);
}

static inline double noise(long index, int seed) { return index % 8191 * (1237 + 202 * seed) % 8191 / 8192.0 - 0.25; }

// Aligned to a cache line, and first touched by the threads that will use it.
static inline REAL *zeros(long n) {
  REAL *values = (REAL *)aligned_alloc(64, (n * sizeof(REAL) + 63) / 64 * 64);
#pragma omp parallel for
  for (long i = 0; i < n; i++) values[i] = 0;
  return values;
}

static inline REAL *noisy(long n, int seed) {
  REAL *values = zeros(n);
  for (long i = 0; i < n; i++) values[i] = noise(i, seed);
  return values;
}

static inline void print_value(double value) { printf("%.17g ", value); }

static inline void print_probes(const REAL *values, long n) {
  for (long k = 0; k < 252; k++) print_value(values[k * (n - 1) / 251]);
}

int main(int count, char **given) {
  arguments = given;
  set_up();
  for (long runs; scanf("%ld", &runs) == 1;) {
    double start = omp_get_wtime();
    for (long k = 0; k < runs; k++) run();
    if (runs == 0) report();
    else print_value(omp_get_wtime() - start);
    printf("\n");
    fflush(stdout);
  }
}
