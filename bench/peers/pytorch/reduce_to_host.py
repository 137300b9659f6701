"""A small sum, brought to the host."""
from common import noisy, parameters, serve

x = noisy(parameters.n, 1)
serve(lambda: x.sum().item(), lambda: [x.sum()])
