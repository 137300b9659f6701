"""What the PyTorch programs share."""
import harness
import torch
from harness import parameters, probes

device = parameters.device
dtype = torch.float32 if getattr(parameters, "dtype", "f64") == "f32" else torch.float64


def noisy(n, seed):
    return harness.noise(torch.arange(n, device=device), seed).to(dtype)


def zeros(*shape):
    return torch.zeros(shape, dtype=dtype, device=device)


def serve(run, result):
    harness.serve(run, result, torch.cuda.synchronize if device == "cuda" else lambda: None)
