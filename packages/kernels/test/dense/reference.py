"""What SciPy makes of the matrices on standard input. All are JSON rows of {re, im}."""
import json
import sys

import numpy
from scipy import linalg

given = {
    name: numpy.array([[complex(value["re"], value["im"]) for value in row] for row in rows])
    for name, rows in json.load(sys.stdin).items()
}
LU, pivots = linalg.lu_factor(given["A"])
(QR, tau), _ = linalg.qr(given["wide"], mode="raw")
results = {
    "singular": linalg.svdvals(given["wide"]),
    "eigen": linalg.eigvalsh(given["S"]),
    "shortest": linalg.lstsq(given["wide"], given["B"])[0],
    "deficient": linalg.lstsq(given["low"], given["B"], cond=1e-12)[0],
    "pivots": pivots,
    "tau": tau,
    "cholesky": linalg.cholesky(given["S"], lower=True),
    "LU": LU,
    "QR": QR,
}


def rows_of(array):
    return [[{"re": value.real, "im": value.imag} for value in row] for row in array.astype(complex).reshape(len(array), -1)]


json.dump({name: rows_of(array) for name, array in results.items()}, sys.stdout)
