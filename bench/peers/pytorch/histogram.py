"""Counts samples into bins."""
import torch
from common import noisy, parameters, probes, serve

samples = noisy(parameters.n, 1) + 0.25


def run():
    return torch.histc(samples, parameters.bins, 0, 1)


serve(run, lambda: probes(run()))
