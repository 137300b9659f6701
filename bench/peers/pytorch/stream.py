"""BabelStream's copy, mul, add and triad, each as one operation."""
import torch
from common import noisy, parameters, probes, serve, zeros

a, b, c, s = zeros(parameters.n), noisy(parameters.n, 1), noisy(parameters.n, 2), parameters.scalar
kernels = [
    lambda: a.copy_(b),
    lambda: torch.mul(b, s, out=a),
    lambda: torch.add(b, c, out=a),
    lambda: torch.add(b, c, alpha=s, out=a),
]
serve(kernels[parameters.kernel], lambda: probes(a))
