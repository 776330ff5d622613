"""Checks what gantry-info says of kernel_figures.c, with a device and without one."""

import json
import os
import sys
from pathlib import Path

features = os.environ["LIT_FEATURES"].split()
(driver,), (image,) = (json.loads(Path(path).read_text())["images"] for path in sys.argv[1:])
print(driver, image, sep="\n")
assert driver["device"] == 0 and image["device"] is None
shares, stacks = driver["kernels"]

if "gpu" in features:
    assert shares["static_shared_bytes"] >= 4000 > stacks["static_shared_bytes"] or "O0" in features
    assert shares["max_dynamic_shared_bytes"] > 0
    assert shares["default_threads_per_team"] <= shares["max_threads_per_team"]
if "cuda" in features or "amdgpu" in features:
    assert stacks["private_bytes"] >= 400
    assert shares["occupancy"] in ([None] if "wrap-minimal" in features else range(1, 33))
    for from_driver, from_image in zip(driver["kernels"], image["kernels"], strict=True):
        for key in ("registers", "static_shared_bytes", "max_threads_per_team"):
            assert from_image[key] == from_driver[key], key
        assert from_image["private_bytes"] in (from_driver["private_bytes"], None)
else:
    assert shares["registers"] is None
