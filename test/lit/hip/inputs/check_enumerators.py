"""check_enumerators.py OURS AMDS compares the constants of two folders of HIP's headers."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

# HIP 5.2 lacks these, or numbers them otherwise than HIP 6 does.
OF_HIP_6 = re.compile(r"hipMemoryType\w+|hipHostAlloc\w+|hipStreamLegacy")
HEADERS = "#include <hip/hip_runtime_api.h>\n#include <hip/hiprtc.h>\n#include <stdio.h>\n"


def names_in(folder: Path) -> list[str]:
    text = "".join(
        (folder / "hip" / name).read_text()
        for name in ("hip_runtime_api.h", "hiprtc.h", "detail/errors.def", "detail/attributes.def")
    )
    name = r"((?:hip|HIP_|HIPRTC_)\w+)"
    found = re.findall(rf"^(?:  {name} = |#define {name} |__GANTRY_\w+\({name},)", text, re.M)
    return [each for groups in found if not OF_HIP_6.fullmatch(each := "".join(groups))]


def values(names: list[str], *options: str) -> list[str]:
    lines = "".join(f'printf("{name} %ld\\n", (long){name});\n' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        command = ["clang++-22", "-w", "-xc++", "-", *options, "-o", f"{folder}/print"]
        subprocess.run(command, input=f"{HEADERS}int main() {{\n{lines}}}", text=True, check=True)
        return subprocess.check_output([f"{folder}/print"], text=True).splitlines()


def main(ours: str, amds: str) -> int:
    names = names_in(Path(ours))
    own = values(names, f"-I{ours}")
    theirs = values(names, f"-I{amds}", "-D__HIP_PLATFORM_AMD__")
    wrong = [f"{a}, where AMD has {b}" for a, b in zip(own, theirs, strict=True) if a != b]
    print(*wrong, f"{len(own) - len(wrong)} of {len(names)} agree", sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
