"""The main loop of a peer in Python."""
import sys
import time
from types import SimpleNamespace

# host.py fills them in.
parameters = SimpleNamespace()


def noise(index, seed):
    """Takes an array of 64-bit integers, from any array library."""
    return index % 8191 * (1237 + 202 * seed) % 8191 / 8192 - 0.25


def probes(values):
    return [values[k * (len(values) - 1) // 251] for k in range(252)]


def serve(run, result, wait=lambda: None):
    """`result` gives a list of numbers, and `wait` returns once queued work has finished."""
    for line in sys.stdin:
        runs = int(line)
        if runs < 0:
            return
        wait()
        start = time.perf_counter()
        for _ in range(runs):
            run()
        wait()
        answer = [time.perf_counter() - start] if runs else result()
        print(*map(float, answer), flush=True)
