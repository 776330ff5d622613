"""The configurations in which the suites run."""

from dataclasses import dataclass, replace

from harness.configuration import Configuration


@dataclass(frozen=True)
class Row:
    configuration: Configuration
    quick: int = 0  # plain ./dev test runs one lit test in this many; 0 leaves the row to --full
    conformance: bool = False  # the conformance suite runs here too, besides where ctest runs it
    soak: bool = False  # under --full and --hardware, the model check also runs at length

    @property
    def name(self) -> str:
        return self.configuration.name


def row(
    target: str, *, quick: int = 0, conformance: bool = False, soak: bool = False, **parameters: str
) -> Row:
    configuration = Configuration.from_parameters({"target": target, **parameters})
    return Row(configuration, quick, conformance, soak)


ON_ROCR = row("amdgpu-sim", chip="gfx90a", opt="O3", rocr="conda", quick=1, conformance=True)

# Rows that differ only in seed, wrapper or library share their binaries, and so cost little.
ANY_MACHINE = [
    row("host", clang="19", quick=1),
    row("host", clang="22", quick=1, soak=True),
    row("host", clang="19", wrap="delay,staging", quick=1),
    row("host", clang="22", wrap="delay,staging,no-peer,minimal,twice", quick=1, conformance=True),
    row("host", clang="22", wrap="delay"),
    row("host", clang="22", opt="O0", quick=6),

    # Stock's device runtime, and so clang 19. Stock's library, run on the same binaries, checks the
    # simulator.
    row("amdgpu-sim", chip="gfx90a", runtime="stock", quick=1, conformance=True),
    row("amdgpu-sim", chip="gfx90a", runtime="stock", seed="2", conformance=True),
    row("amdgpu-sim", chip="gfx90a", runtime="stock", seed="3", wrap="delay,twice",
        conformance=True),
    row("amdgpu-sim", chip="gfx90a", runtime="stock", seed="4", wrap="no-peer,minimal",
        conformance=True),
    row("amdgpu-sim", chip="gfx90a", runtime="stock", library="stock", quick=4),
    row("amdgpu-sim", chip="gfx90a", runtime="stock", seed="5", opt="O0"),
    row("amdgpu-sim", chip="gfx942", runtime="stock", seed="6", conformance=True),
    row("amdgpu-sim", chip="gfx942", runtime="stock", seed="7", conformance=True),
    row("amdgpu-sim", chip="gfx942", runtime="stock", library="stock"),
    row("amdgpu-sim", chip="gfx942", runtime="stock", seed="8", opt="O0", quick=6),

    row("amdgpu-sim", chip="gfx90a", clang="22", opt="O3", runtime="gantry", quick=1),
    row("amdgpu-sim", chip="gfx90a", clang="22", opt="O3", runtime="gantry", seed="2",
        wrap="delay,staging,no-peer,no-signal", quick=4),
    row("amdgpu-sim", chip="gfx942", clang="22", opt="O0", runtime="gantry", seed="3", quick=10),
    row("amdgpu-sim", chip="gfx942", clang="19", opt="O3", runtime="gantry", seed="4", quick=10),
    row("amdgpu-sim", chip="gfx90a", clang="19", opt="O0", runtime="gantry", seed="5"),
    row("amdgpu-sim", chip="gfx1100", clang="22", seed="6", quick=8, conformance=True),
    row("amdgpu-sim", chip="gfx1100", clang="22", opt="O0", seed="7"),
    row("amdgpu-sim", chip="gfx1100", clang="19", opt="O3", seed="8"),

    # AMD's own ROCr. The installed one is Debian's 5.2, which knows no later chip than the gfx90a.
    ON_ROCR,
    row("amdgpu-sim", chip="gfx90a", opt="O3", rocr="conda", machine="one-gpu", conformance=True),
    row("amdgpu-sim", chip="gfx90a", opt="O3", rocr="installed", conformance=True),
    row("amdgpu-sim", chip="gfx90a", opt="O3", rocr="installed", machine="one-gpu",
        conformance=True),
    row("amdgpu-sim", chip="gfx942", rocr="conda", conformance=True),
    row("amdgpu-sim", chip="gfx942", rocr="conda", machine="one-gpu", conformance=True),
    row("amdgpu-sim", chip="gfx942", rocr="conda", machine="two-apus", conformance=True),
    row("amdgpu-sim", chip="gfx942", rocr="conda", machine="one-apu", conformance=True),
    row("amdgpu-sim", chip="gfx1100", rocr="conda", conformance=True),

    # Debian's loader refuses the in-order flag, so lists have it only under conda-forge's.
    row("level_zero-sim", driver="new", loader="conda", quick=1, conformance=True),
    row("level_zero-sim", driver="new", loader="debian", seed="2", conformance=True),
    row("level_zero-sim", driver="old", loader="conda", seed="3", conformance=True),
    row("level_zero-sim", driver="old", loader="debian", seed="4", conformance=True),
    row("level_zero-sim", driver="new", loader="conda", seed="5", wrap="delay,staging,no-peer,twice",
        conformance=True),

    # Real drivers that run SPIR-V on the CPU, under each strategy that they have.
    row("opencl-intel", alloc="usm", quick=1, conformance=True),
    row("opencl-intel", alloc="svm", conformance=True),
    row("opencl-pocl", alloc="usm", conformance=True),
    row("opencl-pocl", alloc="svm", conformance=True),
    row("opencl-pocl", alloc="bufferdevaddr", conformance=True),
]

# These run on every kind of card that is present; the chip is filled in.
ON_A_CARD = [
    row("cuda", runtime="stock", quick=1, conformance=True),
    row("cuda", runtime="stock", wrap="delay,staging,twice", quick=1, conformance=True),
    row("cuda", runtime="stock", wrap="no-peer,minimal,twice"),
    row("cuda", clang="22", opt="O3", runtime="gantry", quick=1, soak=True),
    row("cuda", clang="22", opt="O0", runtime="gantry"),
    row("cuda", clang="19", opt="O3", runtime="gantry"),
    row("cuda", clang="19", opt="O0", runtime="gantry"),
]

ON_AN_INTEL_CARD = [
    row("level_zero", conformance=True, soak=True),
    row("level_zero", wrap="delay,staging,twice", conformance=True),
]

# Under --full, on the libraries of each sanitized build. The simulators are not sanitized.
SANITIZED = [
    row("host", clang="19", conformance=True),
    row("host", clang="22", wrap="delay,staging,no-peer,twice", conformance=True),
    row("amdgpu-sim", chip="gfx90a", clang="22", opt="O3", runtime="gantry", conformance=True),
    row("level_zero-sim", driver="new", loader="conda", conformance=True),
]


def rows_for(target: str, chip: str) -> list[Row]:
    """The rows for one card, or for the CPU device."""
    if target == "host":
        return [each for each in ANY_MACHINE if each.configuration.target == "host"]
    if target == "level_zero":
        return ON_AN_INTEL_CARD
    return [
        replace(each, configuration=replace(each.configuration, target=target, chip=chip))
        for each in ON_A_CARD
    ]
