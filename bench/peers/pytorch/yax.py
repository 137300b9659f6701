"""y^T A x, brought to the host."""
from common import noisy, parameters, serve

n, m = parameters.n, parameters.m
y, A, x = noisy(n, 1), noisy(n * m, 2).reshape(n, m), noisy(m, 3)


def run():
    return y.dot(A.mv(x)).item()


serve(run, lambda: [run()])
