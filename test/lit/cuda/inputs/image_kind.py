"""Prints the kind of the NVIDIA image in a program."""

import re
import sys
from pathlib import Path

program = Path(sys.argv[1]).read_bytes()
# An ELF header with NVIDIA's machine number, 190.
if cubin := re.search(rb"\x7fELF.{4}(.).{9}\xbe\x00", program, re.DOTALL):
    print("cubin with ABI version", ord(cubin[1]))
elif re.search(rb"\n\.version \d+\.\d+\n\.target sm_", program):
    print("PTX")
