// The distance from a query to each row of a matrix. The simd clause lets the compiler reorder the sum.
#include "../harness.h"

static long rows, columns;
static REAL *points, *query, *distances;

static void set_up(void) {
  rows = parameter("rows");
  columns = parameter("columns");
  points = noisy(rows * columns, 1);
  query = noisy(columns, 2);
  distances = zeros(rows);
}

static void run(void) {
#pragma omp parallel for
  for (long i = 0; i < rows; i++) {
    REAL sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long j = 0; j < columns; j++) {
      REAL gap = points[i * columns + j] - query[j];
      sum += gap * gap;
    }
    distances[i] = sqrt(sum);
  }
}

static void report(void) { print_probes(distances, rows); }
