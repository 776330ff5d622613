"""Runs clang-tidy on the build's sources, with the build's commands."""

import hashlib
import json
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from harness.toolchain import DEPS
from machine import BUILD, CORES, ROOT, capture
from report import Outcome

TIDY = "clang-tidy-22"
CLANG = "clang++-22"
DEVICE_SETTINGS = ROOT / "device/.clang-tidy"
# The units that the build makes of the compilers' plugins, and the settings of each.
PLUGIN_UNITS = {
    BUILD / "compiler" / folder / unit: ROOT / "compiler" / folder / ".clang-tidy"
    for folder, unit in [
        ("plugin", "clang-22.cpp"),
        ("passes/host", "llvm-22.cpp"),
        ("flang", "actions.cpp"),
        ("flang", "lowering.cpp"),
    ]
}


def included_files() -> dict[str, list[Path]]:
    """For each object, the files that the compiler read to build it."""
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    blocks = [block.splitlines() for block in listing.split("\n\n") if block.strip()]
    return {
        lines[0].partition(": #deps")[0]: [BUILD / line.strip() for line in lines[1:]]
        for lines in blocks
    }


def prerequisites(depfile: Path) -> list[Path]:
    rule = depfile.read_text().replace("\\\n", " ") if depfile.exists() else ""
    return [Path(word) for word in shlex.split(rule)[1:]]


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


class CompileCommand:
    """An entry of compile_commands.json."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.options = shlex.split(text)[1:]
        self.output = self.take("-o")
        self.take("-c")
        self.precompiled_header = self.take("-include")

    def take(self, option: str) -> str:
        if option not in self.options:
            return ""
        index = self.options.index(option)
        self.options.pop(index)
        return self.options.pop(index)


def device_commands() -> dict[Path, CompileCommand]:
    """The device runtime's one unit for each architecture, which compile_commands.json lacks."""
    rules = json.loads(subprocess.check_output(["ninja", "-C", BUILD, "-t", "compdb"]))
    commands = {}
    for rule in rules:
        # CMake has the compiler between a `cd` and a step of its own.
        for part in rule["command"].split(" && "):
            if rule["file"].startswith("device/") and "clang-22 --target=" in part:
                commands[BUILD / rule["file"]] = CompileCommand(part)
    if not commands:
        raise RuntimeError("the build has no command of clang 22 for the device runtime")
    return commands


class PrecompiledHeaders:
    """clang cannot read GCC's, so each is compiled again, on first need. Any thread may ask."""

    def __init__(self, folder: Path, commands: dict[Path, CompileCommand]) -> None:
        self.folder = folder
        self.commands = commands
        self.compiled: dict[str, Path] = {}
        self.lock = threading.Lock()

    def options_for(self, header: str) -> list[str]:
        with self.lock:
            if header not in self.compiled:
                output = self.folder / f"{len(self.compiled)}.pch"
                options = self.commands[Path(f"{header}.cxx")].options
                # It holds only other projects' headers, so its warnings are not ours.
                command = [CLANG, *options, "-w", "-fpch-instantiate-templates", header]
                subprocess.run([*command, "-o", str(output)], check=True)
                self.compiled[header] = output
            return ["-include-pch", str(self.compiled[header])]


def check_all(sources: Iterable[Path]) -> Outcome:
    """Skips a file that has passed with the same command, settings and included text."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): CompileCommand(entry["command"]) for entry in database}
    device_units = device_commands()
    commands |= device_units
    units = {unit: DEVICE_SETTINGS for unit in device_units}
    units |= {unit: settings for unit, settings in PLUGIN_UNITS.items() if unit in commands}
    included = included_files()
    # Ninja's log lacks what a custom command read.
    for unit in device_units.values():
        included[unit.output] = prerequisites(Path(unit.take("-MF")))
    tool = subprocess.check_output([TIDY, "--version"])
    passes = DEPS / "lint"
    passes.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> Outcome:
        command = commands[source]
        read = included.get(command.output, [])
        settings = [folder / ".clang-tidy" for folder in source.parents]
        arguments: list[str | Path] = [TIDY, "--quiet", source]
        if source in units:
            settings.append(units[source])
            arguments.append(f"--config-file={units[source]}")
        digest = hashlib.sha256(tool + command.text.replace(str(ROOT), "").encode())
        for path in [source, *read, *settings]:
            digest.update(digest_of(path) if path.exists() else b"")
        record = passes / digest.hexdigest()

        status, output = 0, ""
        if not record.exists():
            options = command.options
            if command.precompiled_header:
                options = options + headers.options_for(command.precompiled_header)
            status, output = capture([*arguments, "--", *options])
        if status == 0 and read:
            record.touch()
        return Outcome.of(str(source.relative_to(ROOT)), status, output)

    total = Outcome()
    ours = [ROOT / path for path in sources if ROOT / path in commands] + list(units)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(CORES) as pool:
        headers = PrecompiledHeaders(Path(folder), commands)
        for outcome in pool.map(check, ours):
            total.add(outcome)
    # One linter counts as one test, however many files it reads.
    total.passed = 0 if total.failures else 1
    return total
