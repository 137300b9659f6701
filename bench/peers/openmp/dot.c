// A dot product. The sum is a double even for floats: one float for each thread would lose several digits.
#include "../harness.h"

static long n;
static REAL *x, *y;
static double result;

static void set_up(void) {
  n = parameter("n");
  x = noisy(n, 1);
  y = noisy(n, 2);
}

static void run(void) {
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (long i = 0; i < n; i++) total += x[i] * y[i];
  result = total;
}

static void report(void) { print_value(result); }
