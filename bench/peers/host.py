"""Runs one Python program after another, so that a library is imported only once. Each begins with "name key=value ..."."""
import gc
import json
import runpy
import sys

import harness

folder, module, device, gpu_test = sys.argv[1:]
try:
    ready = eval(gpu_test, {module: __import__(module)})
except Exception:
    ready = False
if not ready:
    print(f"Python has no {module}{'' if device == 'cpu' else ' with a GPU'}")
    sys.exit()
print("ready", flush=True)
sys.path.insert(0, folder)


def parsed(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


for line in sys.stdin:
    name, *settings = line.split()
    vars(harness.parameters).clear()
    vars(harness.parameters).update((key, parsed(text)) for key, text in (each.split("=") for each in settings))
    harness.parameters.device = device
    runpy.run_path(f"{folder}/{name.replace('-', '_')}.py")
    # The peer's own modules hold this program's parameters and arrays.
    for key, loaded in list(sys.modules.items()):
        if str(getattr(loaded, "__dict__", {}).get("__file__")).startswith(folder):
            del sys.modules[key]
    gc.collect()
