// STREAM's triad.
#include "../harness.h"

static long n;
static REAL scalar, *a, *b, *c;

static void set_up(void) {
  n = parameter("n");
  scalar = parameter("scalar");
  a = zeros(n);
  b = noisy(n, 1);
  c = noisy(n, 2);
}

static void run(void) {
  const REAL s = scalar;
#pragma omp parallel for
  for (long i = 0; i < n; i++) a[i] = b[i] + s * c[i];
}

static void report(void) { print_probes(a, n); }
