"""One point of the test matrix, as lit's -D parameters spell it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields


@dataclass(frozen=True)
class Target:
    plugin: str
    default_chip: str
    simulated: bool = False
    fixed: Mapping[str, str] = field(default_factory=dict)  # parameters that have one value here
    opencl_driver: bool = False  # it runs on the CPU, and set-up has a folder of the target's name


# No other compiler and no other device runtime can build for it.
SPIRV = {"clang": "22", "runtime": "gantry"}

TARGETS = {
    "host": Target("host", "host"),
    "cuda": Target("cuda", "native"),
    "amdgpu": Target("amdgpu", "native"),
    "amdgpu-sim": Target("amdgpu", "gfx90a", simulated=True),
    "level_zero": Target("level_zero", "spirv64", fixed=SPIRV),
    "level_zero-sim": Target("level_zero", "spirv64", simulated=True, fixed=SPIRV),
    "opencl": Target("opencl", "spirv64", fixed=SPIRV),
    "opencl-intel": Target("opencl", "spirv64", fixed=SPIRV, opencl_driver=True),
    "opencl-pocl": Target("opencl", "spirv64", fixed=SPIRV, opencl_driver=True),
}

WRAPPER_MODES = ("delay", "staging", "no-peer", "no-signal", "minimal", "twice")

CHOICES = {
    "target": tuple(TARGETS),
    "clang": ("22", "19"),
    "opt": ("O0", "O1", "O2", "O3"),
    "runtime": ("gantry", "stock"),
    "library": ("gantry", "stock"),
    "driver": ("new", "old"),
    "loader": ("debian", "conda"),
    "rocr": ("strict", "installed", "conda"),
    "machine": ("two-gpus", "one-gpu", "two-apus", "one-apu"),
    "alloc": ("", "usm", "svm", "bufferdevaddr"),
}


@dataclass(frozen=True)
class Configuration:
    """The compiler, the device runtime and the library are by default those that a user gets."""

    target: str = "host"
    clang: str = "22"
    chip: str = ""  # a value for --offload-arch; empty means the target's default
    opt: str = "O2"
    runtime: str = "gantry"  # whose device runtime is linked into GPU code
    library: str = "gantry"  # whose libomptarget runs the programs
    wrap: str = ""  # the wrapper plugin's modes, with commas between
    seed: str = "1"  # the simulator's
    driver: str = "new"  # the Level Zero driver that the simulator plays
    loader: str = "debian"  # the Level Zero loader that it runs under
    rocr: str = "strict"  # the AMD simulator's stand-in, or one of AMD's own releases
    machine: str = "two-gpus"  # what the simulator gives a program
    alloc: str = ""  # OpenCL's strategy for memory; empty means the device's default

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name}={getattr(self, name)}: choose from {', '.join(choices)}")
        for name, value in TARGETS[self.target].fixed.items():
            if getattr(self, name) != value:
                raise ValueError(f"target={self.target} needs {name}={value}")
        for mode in self.wrapper_modes:
            if mode not in WRAPPER_MODES:
                raise ValueError(f"wrap={mode}: choose from {', '.join(WRAPPER_MODES)}")
        if not self.seed.isdigit():
            raise ValueError(f"seed={self.seed}: give a whole number")
        if self.target != "amdgpu-sim" and (self.on_vendor_runtime or self.on_apu):
            raise ValueError("rocr and an APU are choices for target=amdgpu-sim")
        if self.alloc and self.plugin != "opencl":
            raise ValueError("alloc is a choice for OpenCL's targets")
        if self.wrap and self.library == "stock":
            raise ValueError("the wrapper is a Gantry plugin, so it needs library=gantry")

    @classmethod
    def parameters(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @classmethod
    def from_parameters(cls, given: Mapping[str, str]) -> "Configuration":
        # As in gantry-cc, LLVM's device runtime means clang 19 unless another is named.
        if given.get("library") == "stock":
            given = {"runtime": "stock", **given}
        if given.get("runtime") == "stock":
            given = {"clang": "19", **given}
        return cls(**{name: given[name] for name in cls.parameters() if name in given})

    @property
    def plugin(self) -> str:
        return TARGETS[self.target].plugin

    @property
    def simulated(self) -> bool:
        return TARGETS[self.target].simulated

    @property
    def on_cpu_driver(self) -> bool:
        return TARGETS[self.target].opencl_driver

    @property
    def on_vendor_runtime(self) -> bool:
        return self.rocr != "strict"

    @property
    def on_apu(self) -> bool:
        return "apu" in self.machine

    @property
    def simulated_devices(self) -> int:
        return 1 if self.machine.startswith("one") else 2

    @property
    def is_gpu(self) -> bool:
        return self.target != "host"

    @property
    def arch(self) -> str:
        return self.chip or TARGETS[self.target].default_chip

    @property
    def wrapper_modes(self) -> list[str]:
        return self.wrap.split(",") if self.wrap else []

    @property
    def level_zero_stack(self) -> list[str]:
        if self.target != "level_zero-sim":
            return []
        return [f"{self.driver}-driver", f"{self.loader}-loader"]

    @property
    def build_name(self) -> str:
        """Configurations that agree in this run the same binaries."""
        parts = [self.arch, f"clang{self.clang}", self.opt]
        if self.is_gpu:
            parts.append(f"{self.runtime}-runtime")
        return "-".join(parts)

    @property
    def name(self) -> str:
        parts = [self.target] if self.is_gpu else []
        parts.append(self.build_name)
        if self.simulated:
            parts.append(f"seed{self.seed}")
        parts += self.level_zero_stack
        if self.alloc:
            parts.append(self.alloc)
        if self.on_vendor_runtime:
            parts.append(f"{self.rocr}-rocr")
        if self.machine != Configuration.machine:
            parts.append(self.machine)
        if self.library == "stock":
            parts.append("stock-library")
        return "-".join(parts + self.wrapper_modes)

    def features(self) -> set[str]:
        """The words that REQUIRES, UNSUPPORTED, %if and has_feature() can ask about."""
        words = {self.plugin, self.arch, f"clang-{self.clang}", self.opt, f"{self.library}-library"}
        if self.is_gpu:
            words |= {"gpu", f"{self.runtime}-runtime"}
        if self.on_cpu_driver:
            words |= {"cpu-driver", self.target}
        elif self.is_gpu:
            words.add("simulator" if self.simulated else "hardware")
        if self.alloc:
            words.add(f"alloc-{self.alloc}")
        if self.arch.startswith("gfx1"):
            words.add("radeon")
        if self.simulated:
            words.add(self.machine)
            words.add("vendor-runtime" if self.on_vendor_runtime else "strict-simulator")
        if self.on_vendor_runtime:
            words.add(f"{self.rocr}-rocr")
        words.update(self.level_zero_stack)
        has_runtime = not self.is_gpu or self.runtime == "gantry"
        if self.clang == "22" and has_runtime:
            words.add("fortran")
        if self.wrap:
            words |= {"wrapped", *(f"wrap-{mode}" for mode in self.wrapper_modes)}
        simulates_several = self.simulated and self.simulated_devices > 1
        if not self.is_gpu or simulates_several or "twice" in self.wrapper_modes:
            words.add("several-devices")
        return words
