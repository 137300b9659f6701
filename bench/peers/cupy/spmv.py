"""A CSR matrix times a vector, by cuSPARSE, into an existing vector."""
import cupy
import cupyx.cusparse
import cupyx.scipy.sparse
from sparse_cases import noisy_system, serve_latest

A, x = noisy_system(cupy, cupyx.scipy.sparse)
y = cupy.zeros_like(x)
serve_latest(lambda: cupyx.cusparse.spmv(A, x, y), wait=cupy.cuda.Device().synchronize)
