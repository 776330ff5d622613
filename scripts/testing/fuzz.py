"""Runs libFuzzer on each parser of test/fuzz, with seeds made from what the build produces."""

import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from machine import BUILD, ROOT, capture
from report import Outcome, Step
from testing import sanitized
from testing.suites import missing

FOLDER = ROOT / "build-fuzz"
FUZZER = FOLDER / "bin/fuzzer"
OPTIONS = (
    "-DCMAKE_CXX_COMPILER=clang++-19",
    "-DCMAKE_BUILD_TYPE=Debug",
    "-DCMAKE_CXX_FLAGS_DEBUG=-O1 -g1",
    "-DGANTRY_SANITIZE=address,undefined,fuzzer-no-link",
)
EM_INTELGT = 205


@cache
def example(architecture: str, clang: str) -> Path:
    """An OpenMP program, as users build one."""
    program = FOLDER / f"example-{architecture}-{clang}"
    command: list[str | Path] = ["env", f"GANTRY_CLANG={clang}", BUILD / "bin/gantry-cc", "-O2"]
    command += [f"--offload-arch={architecture}", ROOT / "examples/heat.c", "-o", program]
    subprocess.run(command, check=True)
    return program


def section(file: Path, name: str) -> bytes:
    command = ["llvm-objcopy-22", f"--dump-section={name}=-", str(file), "/dev/null"]
    return subprocess.check_output(command)


def wrapped_spirv() -> bytes:
    """The ELF file that clang puts round a SPIR-V module."""
    program = example("spirv64", "clang-22").read_bytes()
    for found in re.finditer(b"\x7fELF", program):
        machine, table, count = struct.unpack_from("<18xH20xQ12xH", program, found.start())
        if machine == EM_INTELGT:
            return program[found.start() :][: table + 64 * count]
    raise ValueError("the example holds no image for Intel GPUs")


def images() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in sorted(BUILD.glob("test/kernels/*")))
    yield wrapped_spirv()


def metadata() -> Iterator[bytes]:
    header_and_owner = 20
    for path in sorted(BUILD.glob("test/kernels/gfx90a*")):
        yield section(path, ".note")[header_and_owner:]


def target_ids() -> Iterator[bytes]:
    for image in images():
        yield from re.findall(rb"amdgcn-amd-amdhsa--[-\w]+", image)
    yield b"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"


def kernel_names() -> Iterator[bytes]:
    yield from re.findall(rb"__omp_offloading_\w+", example("host", "clang-22").read_bytes())
    yield b"__omp_offloading_1_2__ZN4heat4stepIdEEvPT_i_l7"


def entry_tables() -> Iterator[bytes]:
    yield section(example("host", "clang-19"), "omp_offloading_entries")
    yield section(example("host", "clang-22"), "llvm_offload_entries")


def settings() -> Iterator[bytes]:
    names = re.findall(rb'"([A-Z]+_[A-Z0-9_]+)"', (ROOT / "support/settings.def").read_bytes())
    yield from (b"%s=%s" % (name, value) for name in names for value in (b"on", b" 0x10 KiB"))


def printf_records() -> Iterator[bytes]:
    for text in (b"%d %5.2f %c\n", b"%-*.*lld|%#hhx|%p%n%%", b"%.3s"):
        yield struct.pack("<Q24s3Q", len(text), text, 5, 2, 7)


def printf_rings() -> Iterator[bytes]:
    complete = 1 << 63
    for record in printf_records():
        words = len(record) // 8 + 1
        yield struct.pack("<Q248s2Q", complete | words, record, words, words) + bytes(1024)


def saved_compilations() -> Iterator[bytes]:
    def number(value: int) -> bytes:
        return struct.pack("<Q", value)

    def text(value: bytes) -> bytes:
        return number(len(value)) + value

    names = number(1) + text(b"&f<'\\'', 1'000>") + text(b"_Z1f")
    bounds = number(1) + text(b"_Z1f") + number(256)
    fields = text(b"image") + names + bounds + text(b"f< unsigned int >")
    yield fields
    yield b"GANTRYKC" + number(1) + bytes(16) + fields


@dataclass(frozen=True)
class Target:
    name: str
    seeds: Callable[[], Iterator[bytes]]
    runs: int  # in the short run
    longest: int = 512  # bytes of an input


TARGETS = (
    Target("elf", images, 20_000, 1 << 16),
    Target("image", images, 5_000, 1 << 16),
    Target("amdgpu-metadata", metadata, 20_000, 4096),
    Target("target-id", target_ids, 50_000, 64),
    Target("kernel-name", kernel_names, 10_000, 128),
    Target("entry-table", entry_tables, 20_000),
    Target("settings", settings, 2_000, 128),
    Target("printf-record", printf_records, 10_000, 128),
    Target("printf-ring", printf_rings, 10_000, 2048),
    Target("cache-file", lambda: iter([b""]), 2_000, 128),
    Target("saved-compilation", saved_compilations, 20_000),
)


def run(target: Target, seconds: int | None) -> Outcome:
    if not FUZZER.exists():
        return missing("the fuzzer was not built")
    with tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate(target.seeds()):
            Path(seeds, f"{number:04}").write_bytes(seed)

        # A long run goes on from where the last one stopped. A short one is the same every time.
        corpus = FOLDER / ("corpus" if seconds else "short-corpus") / target.name
        if not seconds:
            shutil.rmtree(corpus, ignore_errors=True)
        corpus.mkdir(parents=True, exist_ok=True)
        length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={target.runs}"]
        options = [f"-max_len={target.longest}", "-timeout=10", "-reload=0", "-close_fd_mask=1"]
        options.append(f"-artifact_prefix={FOLDER}/{target.name}-")
        command = [str(FUZZER), *length, *options, str(corpus), seeds]
        status, output = capture(command, {"FUZZ_TARGET": target.name, "GANTRY_LOG": "error"})

    outcome = Outcome.of(target.name, status, re.sub(r"(?m)^#\d+\t.*\n", "", output))
    if done := re.search(r"(?m)^#(\d+)\tDONE +cov: (\d+)", output):
        outcome.note = f"{done[1]} inputs, {done[2]} edges"
    return outcome


def steps(seconds: int | None = None) -> list[Step]:
    """`seconds` is for each target; without it, each gets a fixed number of inputs."""
    build = Step("build fuzzer", partial(sanitized.build, FOLDER, OPTIONS, ("fuzzer",)))
    return [build, *(Step(f"fuzz {each.name}", partial(run, each, seconds)) for each in TARGETS)]
