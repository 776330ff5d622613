# The lit suite's entry point. docs/testing.md lists the parameters and how to write a test.

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from harness.suite import configure

configure(config, lit_config)
