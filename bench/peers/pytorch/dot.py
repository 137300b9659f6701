"""A dot product, with the result left on the device."""
import torch
from common import noisy, parameters, serve

x, y = noisy(parameters.n, 1), noisy(parameters.n, 2)
serve(lambda: torch.dot(x, y), lambda: [torch.dot(x, y)])
