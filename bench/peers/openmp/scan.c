// An inclusive prefix sum in two passes over each thread's share, with a running sum in a double.
#include "../harness.h"

static long n;
static REAL *x, *sums;
static double *shares;

static void set_up(void) {
  n = parameter("n");
  x = noisy(n, 1);
  sums = zeros(n);
  shares = calloc(omp_get_max_threads(), sizeof(double));
}

static void run(void) {
#pragma omp parallel
  {
    int thread = omp_get_thread_num();
    double share = 0, through = 0;
#pragma omp for schedule(static) nowait
    for (long i = 0; i < n; i++) share += x[i];
    shares[thread] = share;
#pragma omp barrier
    for (int k = 0; k < thread; k++) through += shares[k];
#pragma omp for schedule(static) nowait
    for (long i = 0; i < n; i++) {
      through += x[i];
      sums[i] = through;
    }
  }
}

static void report(void) { print_probes(sums, n); }
