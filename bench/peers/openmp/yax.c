// y^T A x.
#include "../harness.h"

static long n, m;
static double *y, *A, *x, result;

static void set_up(void) {
  n = parameter("n");
  m = parameter("m");
  y = noisy(n, 1);
  A = noisy(n * m, 2);
  x = noisy(m, 3);
}

static void run(void) {
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (long i = 0; i < n; i++) {
    double row = 0;
    for (long j = 0; j < m; j++) row += A[i * m + j] * x[j];
    total += y[i] * row;
  }
  result = total;
}

static void report(void) { print_value(result); }
