// A CSR matrix whose row lengths follow Zipf's law, times a vector.
#include "../harness.h"

static int rows, *row_map, *entries;
static double *values, *x, *y;

static void set_up(void) {
  rows = parameter("rows");
  row_map = calloc(rows + 1, sizeof(int));
  for (long row = 0; row < rows; row++) row_map[row + 1] = row_map[row] + 2 + rows / (row * 40507 % rows + 4);
  entries = malloc(row_map[rows] * sizeof(int));
  for (int row = 0; row < rows; row++) {
    int first = row_map[row], width = rows / (row_map[row + 1] - first);
    for (int k = first; k < row_map[row + 1]; k++) entries[k] = (k - first) * width + (k * 0x9e3779b1u >> 8) % width;
  }
  values = noisy(row_map[rows], 1);
  x = noisy(rows, 2);
  y = zeros(rows);
}

static void run(void) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (int row = 0; row < rows; row++) {
    double total = 0;
    for (int k = row_map[row]; k < row_map[row + 1]; k++) total += values[k] * x[entries[k]];
    y[row] = total;
  }
}

static void report(void) { print_probes(y, rows); }
