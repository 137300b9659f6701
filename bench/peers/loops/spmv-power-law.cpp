// A CSR matrix whose row lengths follow Zipf's law, times a vector.
#include "runtime/csr.h"

static Graph power_law_graph(int rows) {
  unsigned k = 0;
  return graph_of(rows, 32L * rows, [&](long row, auto add) {
    const int length = 2 + rows / (row * 40507 % rows + 4), width = rows / length;
    for (int done = 0; done < length; done++) add(done * width + (k++ * 0x9e3779b1u >> 8) % width);
  });
}

void spmv_power_law() {
  const Graph A = power_law_graph(parameter("rows"));
  const double *values = noisy<double>(A.count, 1), *x = noisy<double>(A.rows, 2);
  double *y = zeros<double>(A.rows);
  auto run = [=] { dynamic_for(A.rows, BODY(Index row) { y[row] = row_times(A, values, row, x); }); };
  serve(run, [=] { print_probes(y, A.rows); });
}

PROGRAM("spmv-power-law", spmv_power_law);
