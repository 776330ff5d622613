"""Prints the target and the version of each AMD code object inside a file, in order of name."""

import re
import sys
from pathlib import Path

# ELF's ninth byte is 3 for version 5, and 4 for version 6.
CODE_OBJECT = re.compile(rb"\x7fELF\x02\x01\x01\x40(.).*?amdhsa--([a-z0-9-]+)", re.DOTALL)

found = CODE_OBJECT.findall(Path(sys.argv[1]).read_bytes())
print(*sorted(f"{target.decode()}=v{abi[0] + 2}" for abi, target in found))
