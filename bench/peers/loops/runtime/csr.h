// Sparse matrices in CSR form.
#pragma once
#include "data.h"

struct Graph {
  int rows, count;
  const int *row_map, *entries;
};

// `columns(row, add)` calls `add` with each of the row's columns. It runs on the host.
template <class Columns> Graph graph_of(int rows, long most, Columns columns) {
  int *row_map = (int *)calloc(rows + 1, sizeof(int)), *entries = (int *)malloc(most * sizeof(int)), count = 0;
  for (int row = 0; row < rows; row++) {
    columns(row, [&](int column) { entries[count++] = column; });
    row_map[row + 1] = count;
  }
  int *placed_map = zeros<int>(rows + 1), *placed_entries = zeros<int>(count);
  space::copy(placed_map, row_map, (rows + 1) * sizeof(int));
  space::copy(placed_entries, entries, count * sizeof(int));
  free(row_map);
  free(entries);
  return {rows, count, placed_map, placed_entries};
}

// Couples each point of a cube with those that differ by one in at most `reach` of its three coordinates.
inline Graph cube_graph(int side, int reach) {
  return graph_of(side * side * side, 27L * side * side * side, [=](int row, auto add) {
    const int x = row / side / side, y = row / side % side, z = row % side;
    for (int i = x - (x > 0); i <= x + (x < side - 1); i++) {
      for (int j = y - (y > 0); j <= y + (y < side - 1); j++) {
        for (int k = z - (z > 0); k <= z + (z < side - 1); k++) {
          if ((i != x) + (j != y) + (k != z) <= reach) add((i * side + j) * side + k);
        }
      }
    }
  });
}

template <class Real> DEVICE Real row_times(Graph A, const Real *values, Index row, const Real *x) {
  Real total = 0;
  for (int k = A.row_map[row]; k < A.row_map[row + 1]; k++) total += values[k] * x[A.entries[k]];
  return total;
}
