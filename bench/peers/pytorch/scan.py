"""An inclusive prefix sum."""
import torch
from common import noisy, parameters, probes, serve, zeros

x, sums = noisy(parameters.n, 1), zeros(parameters.n)
serve(lambda: torch.cumsum(x, 0, out=sums), lambda: probes(sums))
