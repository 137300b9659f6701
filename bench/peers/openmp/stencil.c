// A 5-point stencil.
#include "../harness.h"

static long n;
static double diffusion, *u, *next;

static void set_up(void) {
  n = parameter("n");
  diffusion = parameter("alpha");
  u = noisy(n * n, 1);
  next = zeros(n * n);
}

static void run(void) {
  const double alpha = diffusion;
#pragma omp parallel for
  for (long i = 1; i < n - 1; i++) {
    for (long j = 1; j < n - 1; j++) {
      long k = i * n + j;
      next[k] = u[k] + alpha * (u[k - n] + u[k + n] + u[k - 1] + u[k + 1] - 4 * u[k]);
    }
  }
}

static void report(void) { print_probes(next, n * n); }
