"""An operation with next to no work."""
import torch
from common import noisy, parameters, probes, serve, zeros

x, y = noisy(parameters.n, 1), zeros(parameters.n)
serve(lambda: torch.mul(x, 2, out=y), lambda: probes(y))
