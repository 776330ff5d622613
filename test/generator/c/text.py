"""Writes a program as C sources."""

from dataclasses import dataclass, field

from generator import clauses, model, rules
from generator.c import expressions
from generator.clauses import clause, has_lock, used_in
from generator.model import Barrier, Block, Branch, Call, Construct, Locals, Loop, Print, Program
from generator.model import Repeat, Statement, Update, Value, Variable
from generator.rules import Binding, Scope

Lines = list[str]

TWICE = "twice.c"  # compiled with -DCOPY=1 and with -DCOPY=2
PRELUDE = """#ifdef _OPENMP
#include <omp.h>
#else
typedef int omp_lock_t;
#define omp_is_initial_device() 0
#endif"""
SERIAL_LOCKS = [
    "#ifndef _OPENMP",
    *(f"#define omp_{verb}_lock(lock)" for verb in ("init", "destroy", "set", "unset")),
    "#endif",
]


def braced(head: str, lines: Lines) -> Lines:
    indented = (line if line.startswith("#") else f"  {line}" for line in lines)
    return [f"{head} {{".lstrip(), *indented, "}"]


def for_device(lines: Lines) -> Lines:
    return ["#pragma omp begin declare target", *lines, "#pragma omp end declare target"]


def declaration(variable: Variable) -> str:
    return f"{variable.type} {variable.name}{f'[{variable.length}]' if variable.length else ''};"


def each_element(variable: Variable, line: str) -> Lines:
    return [f"for (unsigned e = 0; e < {variable.length}; e++) {line}" if variable.length else line]


def list_item(binding: Binding, section: tuple[int, int] | None = None) -> str:
    name = binding.variable.name
    if not section and binding.pointer:
        section = (0, max(1, binding.variable.length))
    return f"{name}[{section[0]}:{section[1]}]" if section else name


def directive(scope: Scope, construct: Construct) -> str:
    words = ["#pragma omp", construct.directive, *clauses.on_work(scope, construct)]
    for reduction in construct.reductions:
        each = scope.bindings[reduction.name]
        item = list_item(each, reduction.section or each.section)
        words.append(f"reduction({each.variable.operator}: {item})")
    # A copy of a pointer would reach no data on the device.
    copied = [name for name in construct.firstprivate if not scope.bindings[name].pointer]
    words += clauses.on_copies(construct, copied)
    if "target" in construct.leaves:
        written = clauses.written_in(scope, construct)
        read = clauses.arrays_read_in(scope, construct)
        words += clause("map(tofrom: ", [list_item(each) for each in written])
        words += clause("map(to: ", [list_item(r) for r in read if r.variable.name not in copied])
        inner = clauses.privatised(tuple(model.walk(construct.body)))
        words += clause("uses_allocators(", sorted({each.allocator for each in inner} - {""}))
    words += clause("shared(", clauses.shared_by_tasks(scope, construct))
    return " ".join(words + ["nowait"] * construct.nowait)


def loop_nest(counter: str, loops: tuple[Loop, ...], body: Lines) -> Lines:
    headers, number = [], ""
    for letter, loop in zip("ijl", loops):
        name = letter + counter[1:]
        headers.append(expressions.loop_header(loop, name))
        inner = expressions.iteration_number(loop, name)
        number = f"({number}) * {loop.count} + {inner}" if number else inner
    return headers[:-1] + braced(headers[-1], [f"unsigned {counter} = {number};", *body])


@dataclass
class Function:
    """Writes one function's statements, and adds the functions that it calls to `sources`."""

    sources: dict[str, Lines]
    source: str
    declarations: Lines = field(default_factory=list)

    def number(self, scope: Scope, value: Value, *more: str) -> str:
        return expressions.hashed(scope, value, *more, *(["COPY"] if self.source == TWICE else []))

    def update(self, scope: Scope, statement: Update) -> Lines:
        binding = scope.bindings[statement.name]
        variable = binding.variable
        more = ["omp_is_initial_device()"] * scope.may_call_routines()
        number = self.number(scope, statement.value, *more)
        lines = [expressions.update(variable, expressions.element(binding, "n / 7"))]
        if scope.guards(statement):
            lock = f"{variable.name}_lock"
            if variable.guard == "lock":
                lines = [f"omp_set_lock({lock});", *lines, f"omp_unset_lock({lock});"]
            elif variable.guard == "critical":
                lines.insert(0, "#pragma omp critical")
            else:
                compares = variable.operator in ("min", "max")
                lines.insert(0, f"#pragma omp atomic {'compare' if compares else 'update'}")
        operand = f"{variable.type} x = {expressions.operand(variable, 'n')};"
        return braced("", [f"unsigned n = {number};", operand, *lines])

    def locals(self, scope: Scope, statement: Locals) -> Lines:
        before: Lines = []
        after: Lines = []
        for each in statement.variables:
            name, subscript = each.name, "[e]" if each.length else ""
            (self.declarations if each.by_clause else before).append(declaration(each))
            number = self.number(scope, each.initial, *(["e"] if each.length else []))
            initial = expressions.operand(each, number)
            before += each_element(each, f"{name}{subscript} = {initial};")
            if each.guard == "lock":
                before.append(f"omp_lock_t {name}_storage, *{name}_lock = &{name}_storage;")
                before.append(f"omp_init_lock({name}_lock);")
                after.append(f"omp_destroy_lock({name}_lock);")
            if scope.parent == "host" and statement.writers:
                shown = expressions.as_unsigned(each.type, name + subscript)
                index = "e" if each.length else "0"
                after += each_element(each, f'printf("{name}[%u] = %u\\n", {index}, {shown});')
        writers = self.block(rules.enter_writers(scope, statement), statement.writers)
        readers = self.block(rules.enter_readers(scope, statement), statement.body)
        return braced("", before + writers + after + readers)

    def call(self, scope: Scope, call: Call) -> Lines:
        inside = rules.enter_call(scope, call)
        parameters, arguments = ["int zero"], ["zero"]
        for outer in used_in(scope, call.body):
            name = outer.variable.name
            pointer = inside.bindings[name].pointer
            parameters.append(f"{outer.variable.type}{'*' * pointer} {name}")
            by_address = pointer and not (outer.pointer or outer.variable.length)
            arguments.append("&" * by_address + name)
            if has_lock(outer):
                parameters.append(f"omp_lock_t* {name}_lock")
                arguments.append(f"{name}_lock")
        names = ", ".join(parameter.split()[-1] for parameter in parameters)
        source = f"{call.source}.c" if call.source else self.source
        callee = Function(self.sources, source)
        body = callee.block(inside, call.body)
        if call.depth:
            body.insert(0, f"if (depth) {call.name}({names}, depth - 1);")
            parameters.append("int depth")
            arguments.append(f"{call.depth} + zero")

        signature, passed = f"({', '.join(parameters)})", f"({', '.join(arguments)});"
        exported = source not in (self.source, TWICE)
        head = f"{'' if exported else 'static '}void {call.name}{signature}"
        definition = braced(head, callee.declarations + body)
        entries = [call.name]
        if call.source == "twice":
            entries = [f"{call.name}_{copy}" for copy in (1, 2)]
            for copy, entry in enumerate(entries, 1):
                forward = braced(f"void {entry}{signature}", [f"{call.name}({names});"])
                definition += [f"#if COPY == {copy}", *forward, "#endif"]
        prototypes = [f"void {entry}{signature};" for entry in entries]
        if scope.parent != "host" and exported:
            definition, prototypes = for_device(definition), for_device(prototypes)
        self.sources.setdefault(source, []).extend(definition)
        if source != self.source:
            self.sources.setdefault(self.source, []).extend(prototypes)
        return [entry + passed for entry in entries]

    def construct(self, scope: Scope, construct: Construct) -> Lines:
        inside = rules.enter_construct(scope, construct)
        body = []
        for name in construct.lastprivate:
            number = self.number(inside, Value((construct.counter,)))
            body.append(f"{name} = {expressions.operand(scope.bindings[name].variable, number)};")
        for statement in construct.body:
            lines = self.statement(inside, statement)
            is_section = "sections" in construct.leaves
            body += ["#pragma omp section", *braced("", lines)] if is_section else lines
        if construct.loops:
            body = loop_nest(construct.counter, construct.loops, body)
        else:
            body = braced("", body)
        wait = ["#pragma omp taskwait"] * (construct.nowait and "target" in construct.leaves)
        return [directive(scope, construct), *body, *wait]

    def statement(self, scope: Scope, statement: Statement) -> Lines:
        match statement:
            case Update():
                return self.update(scope, statement)
            case Print():
                text = f"{statement.label} %u".lstrip()
                return [f'printf("{text}\\n", {self.number(scope, statement.value)});']
            case Barrier():
                return ["#pragma omp barrier"]
            case Locals():
                return self.locals(scope, statement)
            case Repeat():
                inside = rules.enter_branch(scope).counting(statement.counter)
                body = self.block(inside, statement.body)
                return loop_nest(statement.counter, (statement.loop,), body)
            case Branch():
                head = f"if ({self.number(scope, statement.condition)} % 4)"
                return braced(head, self.block(rules.enter_branch(scope), statement.body))
            case Call():
                return self.call(scope, statement)
            case Construct():
                return self.construct(scope, statement)

    def block(self, scope: Scope, block: Block) -> Lines:
        return [line for statement in block for line in self.statement(scope, statement)]


def with_prelude(lines: Lines) -> str:
    code = "\n".join(lines)
    definitions = [text for name, text in expressions.DEFINITIONS.items() if name in code]
    locks = SERIAL_LOCKS if "_lock" in code else []
    return "\n".join([PRELUDE, *locks, *definitions, "", code, ""])


def sources_of(program: Program) -> dict[str, str]:
    sources: dict[str, Lines] = {"main.c": []}
    main = Function(sources, "main.c")
    body = main.block(Scope(program.dialect), program.body)
    lines = ["int zero = argc - 1;", *main.declarations, *body]
    sources["main.c"] += braced("int main(int argc, char** argv)", lines)
    return {name: with_prelude(lines) for name, lines in sources.items()}
