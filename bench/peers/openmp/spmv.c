// A CSR matrix times a vector.
#include "../harness.h"

static int rows, *row_map, *entries;
static double *values, *x, *y;

static void set_up(void) {
  int side = parameter("side"), count = 0;
  rows = side * side * side;
  row_map = calloc(rows + 1, sizeof(int));
  entries = malloc(27L * rows * sizeof(int));
  for (int row = 0; row < rows; row++) {
    for (int near = 0; near < 27; near++) {
      int i = row / side / side + near / 9 - 1, j = row / side % side + near / 3 % 3 - 1, k = row % side + near % 3 - 1;
      if (i < 0 || i == side || j < 0 || j == side || k < 0 || k == side) continue;
      entries[count++] = (i * side + j) * side + k;
    }
    row_map[row + 1] = count;
  }
  values = noisy(count, 1);
  x = noisy(rows, 2);
  y = zeros(rows);
}

static void run(void) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    double total = 0;
    for (int k = row_map[row]; k < row_map[row + 1]; k++) total += values[k] * x[entries[k]];
    y[row] = total;
  }
}

static void report(void) { print_probes(y, rows); }
