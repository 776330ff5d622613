"""Stands in front of the compiler, so that each test program is built once.

    compile.py COMPILER ARGUMENT...

A program is filed in LIT_PROGRAM_CACHE, a folder that belongs to one toolchain, under a hash of
its arguments and sources. Neither depends on where the tree is, so a packed folder finds its
programs with no compiler at hand. LIT_PROGRAM_EXPORT names a folder that gets a copy.
"""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SUITE = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(rb'^\s*#?\s*include\s+["<]([^">]+)', re.MULTILINE)


def with_includes(source: Path, seen: set[Path]) -> bytes:
    """The text of a file, and of the suite's and Gantry's headers that it reaches."""
    seen.add(source)
    text = source.read_bytes()
    for name in INCLUDE.findall(text):
        for folder in (source.parent, SUITE / "include", SUITE.parents[1] / "include"):
            header = (folder / name.decode()).resolve()
            if header.is_file() and header not in seen:
                text += with_includes(header, seen)
    return text


def key_file(output: Path) -> Path:
    """Stands for an output when it is an input in turn, whose bytes vary with the checkout."""
    return output.with_name(output.name + ".key")


def key_of(arguments: list[str], output: Path) -> str:
    movable_folders: dict[str, str] = json.loads(os.environ["LIT_MOVABLE_FOLDERS"])
    digest = hashlib.sha256()
    for argument in arguments:
        portable = argument
        for name, folder in movable_folders.items():
            portable = portable.replace(folder, name)
        digest.update(portable.encode() + b"\0")

        path = Path(argument)
        if path == output or not os.path.isfile(path):
            continue
        if key_file(path).exists():
            digest.update(key_file(path).read_bytes())
        else:
            digest.update(with_includes(path.resolve(), set()))
    return digest.hexdigest()[:24]


def build(command: list[str], output: Path, entry: Path) -> int:
    # File names reach messages and debug information, which must not name one checkout.
    command = [argument.replace(f"{SUITE}/", "") for argument in command]
    if "-c" not in command and "-r" not in command:
        # LD_LIBRARY_PATH must win over the rpath, and a test's own libraries lie beside it.
        command += ["-Wl,--enable-new-dtags,-rpath,$ORIGIN"]
    if "-shared" in command:
        command += [f"-Wl,-soname,{output.name}"]

    environment = {**os.environ, "GANTRY_CLANG": os.environ["LIT_CLANG"]}
    status = subprocess.call(command, cwd=SUITE, env=environment)
    if status == 0:
        unfinished = entry.with_suffix(".part")
        shutil.copy(output, unfinished)
        unfinished.rename(entry)
    return status


def main(command: list[str]) -> int:
    if "-o" not in command[:-1]:
        sys.exit("error: a cached compile needs -o FILE")
    output = Path(command[command.index("-o") + 1])
    key = key_of([Path(command[0]).name, *command[1:]], output)
    entry = Path(os.environ["LIT_PROGRAM_CACHE"]) / key

    if not entry.exists():
        if "LIT_PREBUILT" in os.environ:
            sys.exit(f"error: {output.name} was not packed")
        entry.parent.mkdir(parents=True, exist_ok=True)
        with entry.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not entry.exists() and build(command, output, entry) != 0:
                return 1

    output.unlink(missing_ok=True)
    shutil.copy(entry, output)
    key_file(output).write_text(key)
    if export := os.environ.get("LIT_PROGRAM_EXPORT"):
        Path(export).mkdir(parents=True, exist_ok=True)
        shutil.copy2(entry, export)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
