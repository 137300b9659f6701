"""Squares a sparse matrix. SciPy leaves the rows of the result unsorted."""
import numpy
import scipy.sparse
from sparse_cases import noisy_system, serve_latest

A, x = noisy_system(numpy, scipy.sparse)
serve_latest(lambda: A @ A, lambda square: square @ x)
