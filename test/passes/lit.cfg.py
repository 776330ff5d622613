# Tests of gantry-link's passes, on small IR. They need no device, so ctest runs them just once.

import os
from pathlib import Path

import lit.formats

suite = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", suite.parents[1] / "build")).resolve()
tools = os.environ.get("LIT_TOOLS_DIR", "/usr/lib/llvm-22/bin")

config.name = "passes"
config.suffixes = [".ll", ".test"]
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = str(suite)
config.test_exec_root = str(build / "test/passes/output")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(suite), tools, os.environ["PATH"]])
config.substitutions.append(("%host-passes", str(build / "lib/gantry/clang-22/host-passes.so")))
