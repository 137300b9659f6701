"""STREAM's triad, as one fused operation."""
import torch
from common import noisy, parameters, probes, serve, zeros

a, b, c = zeros(parameters.n), noisy(parameters.n, 1), noisy(parameters.n, 2)
serve(lambda: torch.add(b, c, alpha=parameters.scalar, out=a), lambda: probes(a))
