"""Sorts u32 keys in place, after copying the input back."""
import cupy
from harness import parameters, probes, serve

word = cupy.uint32
i = cupy.arange(parameters.n, dtype=word)
first = (i ^ (i >> word(16))) * word(0x85EBCA6B)
second = (first ^ (first >> word(13))) * word(0xC2B2AE35)
source = second ^ (second >> word(16))
keys = cupy.empty_like(source)


def run():
    keys[...] = source
    keys.sort()


serve(run, lambda: probes(keys), cupy.cuda.Device().synchronize)
