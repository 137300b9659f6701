"""A CSR matrix times a vector."""
import torch
from common import device, noisy, parameters, probes, serve

side = parameters.side
rows = side**3
row = torch.arange(rows, device=device)[:, None]
near = torch.arange(27, device=device)
i, j, k = row // side**2 + near // 9 - 1, row // side % side + near // 3 % 3 - 1, row % side + near % 3 - 1
inside = (i >= 0) & (i < side) & (j >= 0) & (j < side) & (k >= 0) & (k < side)
entries = ((i * side + j) * side + k)[inside].int()
row_map = torch.nn.functional.pad(inside.sum(1).cumsum(0), (1, 0)).int()
A = torch.sparse_csr_tensor(row_map, entries, noisy(len(entries), 1), (rows, rows))
x = noisy(rows, 2)
serve(lambda: A.mv(x), lambda: probes(A.mv(x)))
