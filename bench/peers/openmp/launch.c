// A parallel loop with next to no work.
#include "../harness.h"

static long n;
static REAL *x, *y;

static void set_up(void) {
  n = parameter("n");
  x = noisy(n, 1);
  y = zeros(n);
}

static void run(void) {
#pragma omp parallel for
  for (long i = 0; i < n; i++) y[i] = 2 * x[i];
}

static void report(void) { print_probes(y, n); }
