"""Writes a sequence as C sources. `aN_d` is the device's copy of the array `aN`."""

from generator.c.text import Lines, braced
from generator.sequences.model import ARRAYS, MODULUS, TABLE, Block, Branch, Call, Data, Host, Move
from generator.sequences.model import Region, Repeat, Sequence, Step, Sum

NAMES = [f"a{number}" for number in range(ARRAYS)]
INCLUDES = [f"#include <{name}.h>" for name in ("stdio", "stdlib", "string", "time")]
# Another thread has another stream, so only a wait orders this with the caller's kernels.
LOOK = """#ifdef _OPENMP
#include <pthread.h>
static void* read_device(void* address) {
  return (void*)(long)copy_from(address);
}
int look_at(int* address) {
  pthread_t reader;
  void* value;
  pthread_create(&reader, NULL, read_device, address);
  pthread_join(reader, &value);
  return (int)(long)value;
}
#else
int look_at(int* address) { return *address; }
#endif""".splitlines()
COPY = """static inline int copy_from(int* address) {
#ifdef _OPENMP
  int value = 0;
  omp_target_memcpy(&value, address, sizeof value, 0, 0, omp_get_initial_device(), 0);
  return value;
#else
  return *address;
#endif
}""".splitlines()

# The operand's declaration, its clauses, and its value in the region.
OPERANDS = {
    "value": ("int x = h;", "", "x"),
    "mapped": ("table[h % T] = h;", "map(to: table)", "table[i % T]"),
    "firstprivate": ("int t[T] = {h, 1, h / 2};", "firstprivate(t)", "t[i % T]"),
    "struct": ("Job job = {h};", "map(to: job)", "job.value"),
    "returned": ("int t[T] = {h};", "map(tofrom: t)", "t[0]"),
    "always": ("kept[1] = h;", "map(always, to: kept)", "kept[1]"),
    "attached": ("Job job = {1, table};", "map(to: job, job.at[:T])", "job.at[i % T]"),
    "pinned": ("int* at = pinned;", "is_device_ptr(at)", "at[0]"),
    "pinned in struct": ("Job job = {1, pinned};", "map(to: job)", "job.at[0]"),
}


def mix(value: str) -> str:
    return f"h = (h * 31 + {value}) % {MODULUS};"


def either(with_openmp: Lines, serial: Lines) -> Lines:
    return ["#ifdef _OPENMP", *with_openmp, "#else", *serial, "#endif"]


def copy(to: str, source: str, first: str = "0") -> str:
    return f"memcpy({to} + {first}, {source} + {first}, (N - {first}) * sizeof(int));"


def entered(name: str) -> str:
    return f"if ({name}_count++ == 0) {copy(f'{name}_d', name)}"


def left(name: str) -> str:
    return f"if (--{name}_count == 0) {copy(name, f'{name}_d')}"


def enter(name: str) -> Lines:
    mapped = [f"#pragma omp target enter data map(to: {name}[:N])"]
    mapped.append(f"{name}_at = omp_get_mapped_ptr({name}, 0);")
    return either(mapped, [entered(name), f"{name}_at = {name}_d;"])


def leave(name: str) -> Lines:
    return either([f"#pragma omp target exit data map(from: {name}[:N])"], [left(name)])


def region(step: Region) -> Lines:
    to, source = NAMES[step.array], NAMES[(step.array + 1) % ARRAYS]
    declaration, clauses, operand = OPERANDS[step.operand]
    words = ["#pragma omp", step.directive, clauses, *["nowait"] * step.nowait]
    words += [f"map({to}[:N]) map(to: {source}[:N])"] * step.names_arrays
    body = [f"{to}_d[i] = ({to}_d[i] * 3 + {source}_d[(i + 1) % N] + {operand}) % {MODULUS};"]
    after = ["#pragma omp taskwait"] * step.nowait
    if "pinned" in step.operand or step.operand == "returned":
        body.append(f"if (i == N - 1) {operand.replace('[0]', '[1]')} = {to}_d[i];")
        after += [mix("t[1]")] * (step.operand == "returned")
    loop = braced("for (int i = 0; i < N; i++)", body)
    return braced("", [declaration, " ".join(filter(None, words)), *loop, *after])


def move(step: Move) -> Lines:
    name = NAMES[step.array]
    if step.motion == "again":
        return [*leave(name), mix(f"{name}[h % N]"), *enter(name)]
    first = "3" if step.part else "0"
    ends = (name, f"{name}_d") if step.motion == "from" else (f"{name}_d", name)
    directive = f"#pragma omp target update {step.motion}({name}[{first}:N - {first}])"
    return either([directive], [copy(*ends, first)])


def on_host(step: Host) -> Lines:
    name = NAMES[step.array]
    return {
        "mix": [mix("1")],
        "read": [mix(f"{name}[h % N]")],
        "write": [f"{name}[h % N] = h;", mix("2")],
        "print": ['printf("%d: %d\\n", lines++, h);'],
        "clock": [mix("(clock() < 0)")],
        "atomic": ["#pragma omp atomic update", "events++;"],
        "volatile": ["flag = h;"],
        "copy": [mix(f"copy_from({name}_at + h % N)")],
        "look": [mix(f"look_at({name}_at + h % N)")],
        "share": [mix("pinned[1]"), "pinned[0] = h;"],
    }[step.deed]


class Writer:
    def __init__(self) -> None:
        self.definitions: dict[str, Lines] = {"main.c": [], "other.c": []}
        self.prototypes: Lines = []
        self.names = 0

    def call(self, step: Call, source: str) -> Lines:
        self.names += 1
        name, home = f"f{self.names}", source
        if step.kind == "other":
            home = "other.c" if source == "main.c" else "main.c"
        body = self.block(step.body, home)
        head = f"void {name}(int depth)"
        if step.kind == "own":
            head = f"static {head}"
        else:
            self.prototypes.append(f"__attribute__((noinline)) {head};")
        if step.kind == "recursive":
            body.insert(0, f"if (depth > 0) {name}(depth - 1);")
        self.definitions[home] += braced(head, body)
        if step.kind == "pointer":
            return [f"(zero ? NULL : {name} + zero)(0);"]
        return [f"{name}(2 + zero);"]

    def step(self, step: Step, source: str) -> Lines:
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
                directive = "#pragma omp target teams distribute parallel for reduction(+: sum)"
                loop = f"for (int i = 0; i < N; i++) sum += {NAMES[step.array]}_d[i];"
                return braced("", ["int sum = 0;", directive, loop, mix("sum")])
            case Repeat():
                head = f"for (int k = 0; k < {step.count} + zero; k++)"
                return braced(head, self.block(step.body, source))
            case Branch():
                return braced("if (h % 3)", self.block(step.body, source))
            case Data():
                name = NAMES[step.array]
                start = either([f"#pragma omp target data map({name}[:N])"], [entered(name)])
                return start + braced("", self.block(step.body, source)) + either([], [left(name)])

    def block(self, block: Block, source: str) -> Lines:
        return [line for step in block for line in self.step(step, source)]


def variables(sequence: Sequence, storage: str) -> Lines:
    arrays = [f"*{name}" if sequence.on_heap else f"{name}[N]" for name in NAMES]
    shared = [*arrays, *(f"*{name}_at" for name in NAMES), "table[T]", "kept[T]", "*pinned"]
    lines = [f"{storage}int {', '.join(shared)}, h, zero, lines, events;"]
    lines.append(f"{storage}volatile int flag;")
    copies = [f"{storage}int {name}_d[N], {name}_count;" for name in NAMES]
    return lines + either([f"#define {name}_d {name}" for name in NAMES], copies)


def sources_of(sequence: Sequence) -> dict[str, str]:
    writer = Writer()
    body = ["zero = argc - 1;", "#pragma omp target enter data map(to: kept)"]
    pinned = "pinned = llvm_omp_target_alloc_host(T * sizeof(int), 0);"
    body += either([pinned], ["pinned = malloc(T * sizeof(int));"])
    body.append("memset(pinned, 0, T * sizeof(int));")
    for number, name in enumerate(NAMES):
        body += [f"{name} = malloc(N * sizeof(int));"] * sequence.on_heap
        body += [f"for (int i = 0; i < N; i++) {name}[i] = i + {number};", *enter(name)]
    body += writer.block((*sequence.body, Region()), "main.c")
    for name in NAMES:
        body += [*leave(name), "for (int i = 0; i < N; i++) " + mix(f"{name}[i]")]
        body.append(f'printf("{name}: %d %d\\n", h, pinned[1]);')

    prelude = [*INCLUDES, *either(["#include <omp.h>"], [])]
    prelude += [f"enum {{ N = {sequence.length}, T = {TABLE} }};"]
    prelude += ["typedef struct { int value; int* at; } Job;", "int look_at(int* address);"]
    prelude += ["void* llvm_omp_target_alloc_host(size_t, int);", *COPY, *writer.prototypes]
    main = writer.definitions["main.c"] + braced("int main(int argc, char** argv)", body)
    other = writer.definitions["other.c"] + LOOK
    return {
        "main.c": "\n".join([*prelude, *variables(sequence, ""), *main, ""]),
        "other.c": "\n".join([*prelude, *variables(sequence, "extern "), *other, ""]),
    }
