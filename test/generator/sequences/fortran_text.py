"""Writes a sequence as Fortran sources. `aN_d` is the device's copy of the array `aN`."""

from generator.fortran.files import Lines
from generator.sequences.c_text import NAMES, either
from generator.sequences.model import ARRAYS, MODULUS, TABLE, Block, Branch, Call, Data, Host, Move
from generator.sequences.model import Region, Repeat, Sequence, Step, Sum

# What the host does first, the clauses, and the operand's value in the region.
OPERANDS = {
    "value": ("x = h", "", "x"),
    "mapped": ("table(mod(h, T)) = h", "map(to: table)", "table(mod(i, T))"),
    "firstprivate": ("small = h", "firstprivate(small)", "small(mod(i, T))"),
    "struct": ("job%value = h", "map(to: job)", "job%value"),
    # Flang refuses a procedure in which one region maps what another has as firstprivate.
    "returned": ("back = h", "map(tofrom: back)", "back(0)"),
    "always": ("kept(1) = h", "map(always, to: kept)", "kept(1)"),
}
LOCALS = [
    "integer :: i, x, total, small(0:T - 1), back(0:T - 1), k0, k1, k2, k3",
    "type(job_type) :: job",
]


def nested(first: str, lines: Lines, last: str) -> Lines:
    return [first, *(line if line.startswith("#") else f"  {line}" for line in lines), last]


def mix(value: str) -> str:
    return f"h = mod(h * 31 + {value}, {MODULUS})"


def entered(name: str) -> Lines:
    return [f"if ({name}_count == 0) {name}_d = {name}", f"{name}_count = {name}_count + 1"]


def left(name: str) -> Lines:
    return [f"{name}_count = {name}_count - 1", f"if ({name}_count == 0) {name} = {name}_d"]


def enter(name: str) -> Lines:
    return either([f"!$omp target enter data map(to: {name})"], entered(name))


def leave(name: str) -> Lines:
    return either([f"!$omp target exit data map(from: {name})"], left(name))


def region(step: Region) -> Lines:
    to, source = NAMES[step.array], NAMES[(step.array + 1) % ARRAYS]
    before, clauses, operand = OPERANDS[step.operand]
    words = ["!$omp", step.directive.replace("for", "do"), clauses, *["nowait"] * step.nowait]
    words += [f"map({to}) map(to: {source})"] * step.names_arrays
    body = [f"{to}_d(i) = mod({to}_d(i) * 3 + {source}_d(mod(i + 1, N)) + {operand}, {MODULUS})"]
    after = ["!$omp end target"] * (step.directive == "target") + ["!$omp taskwait"] * step.nowait
    if step.operand == "returned":
        body.append(f"if (i == N - 1) back(1) = {to}_d(i)")
        after.append(mix("back(1)"))
    loop = nested("do i = 0, N - 1", body, "end do")
    return [before, " ".join(filter(None, words)), *loop, *after]


def move(step: Move) -> Lines:
    name = NAMES[step.array]
    if step.motion == "again":
        return [*leave(name), mix(f"{name}(mod(h, N))"), *enter(name)]
    part = "(3:N - 1)" * step.part
    to, source = (name, f"{name}_d") if step.motion == "from" else (f"{name}_d", name)
    directive = f"!$omp target update {step.motion}({name}{part})"
    return either([directive], [f"{to}{part} = {source}{part}"])


def on_host(step: Host) -> Lines:
    name = NAMES[step.array]
    return {
        "mix": [mix("1")],
        "read": [mix(f"{name}(mod(h, N))")],
        "write": [f"{name}(mod(h, N)) = h", mix("2")],
        "print": ["lines = lines + 1", "print *, lines, h"],
        "clock": ["call system_clock(ticks)"],
        "atomic": ["!$omp atomic update", "events = events + 1"],
    }[step.deed]


class Writer:
    def __init__(self) -> None:
        self.definitions: dict[str, Lines] = {"main.F90": [], "other.F90": []}
        self.names = 0

    def procedure(self, name: str, lines: Lines, source: str) -> None:
        body = ["use state", "integer, value :: depth", *LOCALS, *lines]
        self.definitions[source] += nested(f"recursive subroutine {name}(depth)", body, "end")

    def call(self, step: Call, source: str) -> Lines:
        self.names += 1
        name, home = f"f{self.names}", source
        if step.kind == "other":
            home = "other.F90" if source == "main.F90" else "main.F90"
        body = self.block(step.body, home, 0)
        if step.kind == "recursive":
            body.insert(0, f"if (depth > 0) call {name}(depth - 1)")
        self.procedure(name, body, home)
        declarations = [f"procedure(step) :: {name}"]
        if step.kind == "pointer":
            return nested("block", [*declarations, f"call run({name})"], "end block")
        return nested("block", [*declarations, f"call {name}(2 + zero)"], "end block")

    def step(self, step: Step, source: str, loops: int) -> Lines:
        match step:
            case Region():
                return region(step)
            case Move():
                return move(step)
            case Host():
                return on_host(step)
            case Call():
                return self.call(step, source)
            case Sum():
                directive = "!$omp target teams distribute parallel do reduction(+: total)"
                body = [f"total = total + {NAMES[step.array]}_d(i)"]
                loop = nested("do i = 0, N - 1", body, "end do")
                return ["total = 0", directive, *loop, mix("total")]
            case Repeat():
                head = f"do k{loops} = 1, {step.count} + zero"
                return nested(head, self.block(step.body, source, loops + 1), "end do")
            case Branch():
                body = self.block(step.body, source, loops)
                return nested("if (mod(h, 3) /= 0) then", body, "end if")
            case Data():
                name = NAMES[step.array]
                start = either([f"!$omp target data map({name})"], entered(name))
                end = either(["!$omp end target data"], left(name))
                # A construct that began with a `block` would end with it.
                return [*start, "continue", *self.block(step.body, source, loops), *end]

    def block(self, block: Block, source: str, loops: int) -> Lines:
        return [line for step in block for line in self.step(step, source, loops)]


def state_module(sequence: Sequence) -> Lines:
    shape = ", allocatable :: {}(:)" if sequence.on_heap else " :: {}(0:N - 1)"
    lines = [f"integer, parameter :: N = {sequence.length}, T = {TABLE}"]
    lines += [f"integer{shape.format(name)}" for name in NAMES]
    lines += either([], [f"integer :: {name}_d(0:N - 1), {name}_count = 0" for name in NAMES])
    lines += ["integer :: table(0:T - 1) = 0, kept(0:T - 1) = 0"]
    lines += ["integer :: h = 0, zero, lines = 0, events = 0, ticks"]
    lines += nested("type job_type", ["integer :: value, spare"], "end type")
    signature = nested("subroutine step(depth)", ["integer, value :: depth"], "end")
    lines += nested("abstract interface", signature, "end interface")
    run = nested("subroutine run(callee)", ["procedure(step) :: callee", "call callee(0)"], "end")
    return nested("module state", [*lines, "contains", *run], "end module")


def sources_of(sequence: Sequence) -> dict[str, str]:
    writer = Writer()
    body = ["use state", *LOCALS, "zero = command_argument_count()"]
    body.append("!$omp target enter data map(to: kept)")
    for number, name in enumerate(NAMES):
        body += [f"allocate({name}(0:N - 1))"] * sequence.on_heap
        body += [f"{name}(:) = [(i + {number}, i = 0, N - 1)]", *enter(name)]
    body += writer.block((*sequence.body, Region()), "main.F90", 0)
    for name in NAMES:
        body += [*leave(name), *nested("do i = 0, N - 1", [mix(f"{name}(i)")], "end do")]
        body.append(f"print *, '{name}', h")

    prelude = either([f"#define {name}_d {name}" for name in NAMES], [])
    writer.definitions["main.F90"] += nested("program main", body, "end program")
    files = {"state.F90": state_module(sequence)}
    files |= {name: prelude + lines for name, lines in writer.definitions.items() if lines}
    return {name: "\n".join([*lines, ""]) for name, lines in files.items()}
