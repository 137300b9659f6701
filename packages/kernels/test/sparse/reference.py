"""Prints SciPy's results for the Matrix Market files that are named, as JSON. A complex number is a pair."""
import json
import sys

import numpy
import scipy.io
import scipy.sparse
import scipy.sparse.linalg


def pairs(values):
    return [[value.real, value.imag] for value in numpy.asarray(values, dtype=complex).tolist()]


def results(path):
    A = scipy.io.mmread(path).tocsr()
    x = 1 + numpy.arange(A.shape[0]) % 7 / 8
    lower = scipy.sparse.tril(A).tocsr()
    return {
        "adjoint": pairs(A.conj().T @ x),
        "square": pairs((A @ A) @ x),
        "skew": pairs((A - 0.5 * A.T) @ x),
        "lower": pairs(scipy.sparse.linalg.spsolve_triangular(lower, x.astype(A.dtype))),
        "solution": pairs(scipy.sparse.linalg.spsolve(A.tocsc(), x)),
    }


print(json.dumps([results(path) for path in sys.argv[1:]]))
