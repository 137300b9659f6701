// The product of two square matrices.
#include "../harness.h"
#include <cblas.h>

static long n;
static REAL *A, *B, *C;

static void set_up(void) {
  n = parameter("n");
  A = noisy(n * n, 1);
  B = noisy(n * n, 2);
  C = zeros(n * n);
}

static void run(void) {
  _Generic(*C, float: cblas_sgemm, double: cblas_dgemm)(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, B, n, 0, C, n);
}

static void report(void) { print_probes(C, n * n); }
