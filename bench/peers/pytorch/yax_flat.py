"""y^T A x, by the vendor's gemv and dot, with the result left on the device."""
from common import noisy, parameters, serve

n, m = parameters.n, parameters.m
y, A, x = noisy(n, 1), noisy(n * m, 2).reshape(n, m), noisy(m, 3)
serve(lambda: y.dot(A.mv(x)), lambda: [y.dot(A.mv(x))])
