// Conjugate gradients on the 7-point Laplacian, with the scalars kept beside the vectors.
#include "runtime/csr.h"

// A CPU divides once, before the loop. A GPU divides in each thread, so that the host never waits.
template <class Real> struct Quotient {
#ifdef __CUDACC__
  const Real *above, *below;
  Quotient(const Real *above, const Real *below) : above(above), below(below) {}
  __device__ Real operator()() const { return *above / *below; }
#else
  Real value;
  Quotient(const Real *above, const Real *below) : value(*above / *below) {}
  Real operator()() const { return value; }
#endif
};

template <class Real> void conjugate_gradients() {
  const int iterations = parameter("iterations");
  const Graph A = cube_graph(parameter("side"), 1);
  const Index n = A.rows;
  Real *values = zeros<Real>(A.count), *b = noisy<Real>(n, 1), *scalars = zeros<Real>(3);
  Real *x = zeros<Real>(n), *r = zeros<Real>(n), *p = zeros<Real>(n), *q = zeros<Real>(n);
  parallel_for(n, BODY(Index row) {
    for (int k = A.row_map[row]; k < A.row_map[row + 1]; k++) values[k] = A.entries[k] == row ? 6 : -1;
  });
  auto run = [=] {
    parallel_for(n, BODY(Index i) {
      x[i] = 0;
      p[i] = r[i] = b[i];
    });
    parallel_sum(n, BODY(Index i) { return r[i] * r[i]; }, scalars);
    for (int step = 0; step < iterations; step++) {
      Real *rr = scalars + step % 2, *next = scalars + (step + 1) % 2, *pq = scalars + 2;
      parallel_for(n, BODY(Index row) { q[row] = row_times(A, values, row, p); });
      parallel_sum(n, BODY(Index i) { return p[i] * q[i]; }, pq);
      const Quotient<Real> alpha(rr, pq);
      parallel_for(n, BODY(Index i) {
        const Real length = alpha();
        x[i] += length * p[i];
        r[i] -= length * q[i];
      });
      parallel_sum(n, BODY(Index i) { return r[i] * r[i]; }, next);
      const Quotient<Real> beta(next, rr);
      parallel_for(n, BODY(Index i) { p[i] = r[i] + beta() * p[i]; });
    }
  };
  serve(run, [=] { print_probes(x, n); });
}

REAL_PROGRAM("conjugate-gradients", conjugate_gradients);
