"""Transposes a square matrix into another."""
from common import noisy, parameters, probes, serve, zeros

n = parameters.n
A, B = noisy(n * n, 1).reshape(n, n), zeros(n, n)
serve(lambda: B.copy_(A.T), lambda: probes(B.reshape(-1)))
