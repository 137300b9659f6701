"""The product of two square matrices: cuBLAS on a GPU, without TF32."""
import torch
from common import noisy, parameters, probes, serve, zeros

torch.backends.cuda.matmul.allow_tf32 = False
n = parameters.n
A, B, C = noisy(n * n, 1).reshape(n, n), noisy(n * n, 2).reshape(n, n), zeros(n, n)

serve(lambda: torch.mm(A, B, out=C), lambda: probes(C.reshape(-1)))
