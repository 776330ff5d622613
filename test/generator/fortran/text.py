"""Writes a program as Fortran sources."""

from dataclasses import dataclass, field, replace

from generator import clauses, model, rules
from generator.clauses import clause, has_lock, used_in
from generator.fortran import arrays, expressions
from generator.fortran.dialect import POINTERS
from generator.fortran.files import Lines, files_of, nested
from generator.model import Barrier, Block, Branch, Call, Construct, Locals, Loop, Print, Program
from generator.model import Repeat, Statement, Update, Value, Variable
from generator.rules import Access, Scope

LINEAR_STEP = 3


def name_of(construct: Construct) -> str:
    spellings = {"for": "do", "masked": "master" if construct.master else "masked"}
    return " ".join(spellings.get(leaf, leaf) for leaf in construct.leaves)


def map_clauses(scope: Scope, construct: Construct) -> list[str]:
    written = [each.variable for each in clauses.written_in(scope, construct)]
    read = [each.variable for each in clauses.arrays_read_in(scope, construct)]
    if construct.implicit_maps:
        written, read = [each for each in written if not each.length], []
    return [
        *clause("map(tofrom: ", [each.name for each in written]),
        *clause("map(to: ", [each.name for each in read]),
    ]


def directive(scope: Scope, construct: Construct) -> str:
    words = ["!$omp", name_of(construct), *clauses.on_work(scope, construct)]
    words += ["ordered"] * bool(construct.ordered)
    for reduction in construct.reductions:
        each = scope.bindings[reduction.name]
        item = arrays.reduced(each.variable, reduction.section or each.section)
        words.append(f"reduction({expressions.reduction_identifier(each.variable)}: {item})")
    words += [f"linear({name}: {LINEAR_STEP})" for name in construct.linear]
    # A counter is an expression here, and no variable.
    copied = [name for name in construct.firstprivate if not name.startswith("k")]
    words += clauses.on_copies(construct, copied)
    if "target" in construct.leaves:
        words += map_clauses(scope, construct) + ["nowait"] * construct.nowait
    if {"task", "taskloop"}.intersection(construct.leaves):
        locked = (each for each in used_in(scope, (construct,)) if has_lock(each))
        locks = [f"{each.variable.name}_lock" for each in locked]
        words += clause("shared(", clauses.shared_by_tasks(scope, construct) + locks)
    return " ".join(words)


def guarded(variable: Variable, line: str) -> Lines:
    if variable.guard == "atomic":
        return ["!$omp atomic update", line]
    if variable.guard == "lock":
        lock = f"{variable.name}_lock"
        return [f"!$ call omp_set_lock({lock})", line, f"!$ call omp_unset_lock({lock})"]
    name = f" ({variable.name}_section)" * (variable.guard == "named")
    return [f"!$omp critical{name}", line, f"!$omp end critical{name}"]


def each_element(variable: Variable, index: str, line: str) -> Lines:
    if not variable.length:
        return [line]
    return nested(f"do {index} = 0, {variable.length - 1}", [line], "end do")


def shown(variable: Variable, index: str) -> Lines:
    number = expressions.as_number(variable.type, arrays.subscripted(variable, index))
    place = index if variable.length else "0"
    line = f"print '(a,i0,a,i0)', '{variable.name}[', {place}, '] = ', {number}"
    return each_element(variable, index, line)


@dataclass(frozen=True)
class Procedure:
    """Writes one procedure's statements, and adds the procedures that it calls to `modules`."""

    modules: dict[str, Lines]
    module: str
    declarations: Lines = field(default_factory=list)
    entry: Lines = field(default_factory=list)  # its first statements
    forms: dict[str, str] = field(default_factory=dict)  # of its dummy arrays
    counters: expressions.Counters = field(default_factory=dict)
    in_construct: bool = False

    def number(self, scope: Scope, value: Value, *more: str) -> str:
        return expressions.hashed(self.counters, scope, value, *more)

    def declaring(self, declarations: Lines, lines: Lines, in_block: bool) -> Lines:
        if in_block and declarations:
            return nested("block", declarations + lines, "end block")
        self.declarations.extend(declarations)
        return lines

    def update(self, scope: Scope, statement: Update) -> Lines:
        binding = scope.bindings[statement.name]
        variable = binding.variable
        more = ["merge(1, 0, omp_is_initial_device())"] * scope.may_call_routines()
        number = self.number(scope, statement.value, *more)
        target = expressions.element(self.counters, binding, statement.value)
        if scope.guards(statement):
            return guarded(variable, expressions.update(variable, target, number))
        if statement.whole and not binding.element and variable.type not in model.STRUCTS:
            target = arrays.part(variable, binding.section)
        return [expressions.update(variable, target, number)]

    def storage(self, variable: Variable) -> tuple[Lines, Lines]:
        """The statements that give a variable its storage, and those that take it away."""
        name = variable.name
        if variable.storage == "strided":
            target, section = arrays.strided_target(variable)
            filler = expressions.operand(variable, "77_8")
            pointing = f"{name}{arrays.shape(variable, '{}:')} => {target.name}({section})"
            return [f"{target.name} = {filler}", pointing], []
        if variable.by_clause and variable.storage == "allocatable":
            # Each private copy is then allocated as the original is.
            self.entry.append(arrays.allocation(variable))
            return [], []
        if variable.by_clause and variable.storage in POINTERS:
            # A target region around the private clause maps the original.
            self.entry.append(f"nullify({name})")
        if variable.storage in ("allocatable", "pointer"):
            return [arrays.allocation(variable)], [f"deallocate({name})"]
        return [], []

    def locals(self, scope: Scope, statement: Locals) -> Lines:
        declared: Lines = []
        before: Lines = []
        after: Lines = []
        last: Lines = []
        for each in statement.variables:
            name, index = each.name, f"e{each.name[1:]}"
            (self.declarations if each.by_clause else declared).extend(arrays.declarations(each))
            declared += [f"integer(8) :: {index}"] * bool(each.length)
            making, freeing = self.storage(each)
            number = self.number(scope, each.initial, *[index] * bool(each.length))
            initial = f"{arrays.subscripted(each, index)} = {expressions.operand(each, number)}"
            before += making + each_element(each, index, initial)
            last += freeing
            if each.guard == "lock":
                declared.append(f"integer(omp_lock_kind) :: {name}_lock")
                before.append(f"!$ call omp_init_lock({name}_lock)")
                after.append(f"!$ call omp_destroy_lock({name}_lock)")
            if scope.parent == "host" and statement.writers:
                # What lies between a strided pointer's elements must not change either.
                strided = each.storage == "strided"
                after += shown(arrays.strided_target(each)[0] if strided else each, index)
        writers = self.block(rules.enter_writers(scope, statement), statement.writers)
        readers = self.block(rules.enter_readers(scope, statement), statement.body)
        lines = before + writers + after + readers + last
        return self.declaring(declared, lines, self.in_construct)

    def call(self, scope: Scope, call: Call) -> Lines:
        arguments = {"zero": "zero"}
        declared = ["integer, intent(in) :: zero"]
        forms, counters = {}, {}
        for each in used_in(scope, call.body):
            variable, name = each.variable, each.variable.name
            arguments[name] = self.counters.get(name) or arrays.part(variable, each.section)
            if name in self.counters:
                counters[name] = name
                declared.append(f"integer(8), intent(in) :: {name}")
            elif variable.length:
                actual = self.forms.get(name, variable.storage)
                wanted = "assumed" if each.section else call.dummies
                forms[name] = arrays.dummy_form(actual, wanted, scope.parent == "host")
                declared.append(arrays.dummy(each, forms[name]))
            else:
                by_value = each.access == Access.READ and call.dummies == "adjustable"
                declared.append(f"{arrays.TYPES[variable.type]}{', value' * by_value} :: {name}")
            if has_lock(each):
                arguments[f"{name}_lock"] = f"{name}_lock"
                declared.append(f"integer(omp_lock_kind) :: {name}_lock")
        callee = Procedure(self.modules, call.source or self.module, declared, [], forms, counters)
        body = callee.block(rules.enter_call(scope, call), call.body)
        if call.depth:
            body.insert(0, f"if (depth > 0) call {call.name}({', '.join(arguments)}, depth - 1)")
            arguments["depth"] = f"{call.depth} + zero"
            declared.append("integer, intent(in) :: depth")
        if scope.parent != "host" and callee.module != self.module:
            declared.append("!$omp declare target")
        head = f"{'recursive ' * bool(call.depth)}subroutine {call.name}({', '.join(arguments)})"
        callee.define(head, body)
        return [f"call {call.name}({', '.join(arguments.values())})"]

    def define(self, head: str, body: Lines) -> None:
        reductions = expressions.declared_reductions("\n".join(body))
        lines = nested(head, self.declarations + reductions + self.entry + body, "end subroutine")
        self.modules.setdefault(self.module, []).extend(lines)

    def counting(self, counter: str, loops: tuple[Loop, ...]) -> "Procedure":
        number = ""
        for name, loop in indices(counter, loops).items():
            inner = expressions.iteration_number(loop, name)
            number = f"({number} * {loop.count} + {inner})" if number else inner
        return replace(self, counters={**self.counters, counter: number})

    def declaring_indices(self, scope: Scope, loops: dict[str, Loop], lines: Lines) -> Lines:
        declared = [f"{arrays.TYPES[loop.type]} :: {name}" for name, loop in loops.items()]
        # A loop's index is private to a team, a thread or a task by itself, but not to a lane.
        return self.declaring(declared, lines, scope.simd or scope.concurrent)

    def construct_body(self, scope: Scope, construct: Construct) -> Lines:
        inside = rules.enter_construct(scope, construct)
        body = []
        for name in construct.lastprivate:
            number = self.number(inside, Value((construct.counter,)))
            body.append(f"{name} = {expressions.operand(scope.bindings[name].variable, number)}")
        for statement in construct.body:
            body += ["!$omp section"] * ("sections" in construct.leaves)
            body += self.statement(inside, statement)
        if construct.ordered:
            number = self.counters[construct.counter]
            folds = [f"{v} = modulo({v} * 31_8 + {number}, 65521_8)" for v in construct.ordered]
            body += nested("!$omp ordered", folds, "!$omp end ordered")
        return body + [f"{name} = {name} + {LINEAR_STEP}" for name in construct.linear]

    def construct(self, scope: Scope, construct: Construct) -> Lines:
        inner = self.counting(construct.counter, construct.loops) if construct.loops else self
        body = replace(inner, in_construct=True).construct_body(scope, construct)
        head, is_target = directive(scope, construct), "target" in construct.leaves
        end = f"!$omp end {name_of(construct)}{' nowait' * (construct.nowait and not is_target)}"
        loops = indices(construct.counter, construct.loops)
        if loops:
            lines = [head, *loop_nest(loops, body), *[end] * end.endswith("nowait")]
        else:
            # A block construct straight after the directive would be the whole of its region.
            lines = nested(head, ["continue"] * (body[:1] == ["block"]) + body, end)
        lines += ["!$omp taskwait"] * (construct.nowait and is_target)
        return self.declaring_indices(scope, loops, lines)

    def statement(self, scope: Scope, statement: Statement) -> Lines:
        match statement:
            case Update():
                return self.update(scope, statement)
            case Print():
                form = "'(a,1x,i0)'" if statement.value.salt % 2 else "*"
                label = statement.label or "p"
                return [f"print {form}, '{label}', {self.number(scope, statement.value)}"]
            case Barrier():
                return ["!$omp barrier"]
            case Locals():
                return self.locals(scope, statement)
            case Repeat():
                inside = rules.enter_branch(scope).counting(statement.counter)
                inner = self.counting(statement.counter, (statement.loop,))
                loops = indices(statement.counter, (statement.loop,))
                lines = loop_nest(loops, inner.block(inside, statement.body))
                return self.declaring_indices(scope, loops, lines)
            case Branch():
                head = f"if (mod({self.number(scope, statement.condition)}, 4_8) /= 0) then"
                return nested(head, self.block(rules.enter_branch(scope), statement.body), "end if")
            case Call():
                return self.call(scope, statement)
            case Construct():
                return self.construct(scope, statement)

    def block(self, scope: Scope, block: Block) -> Lines:
        return [line for statement in block for line in self.statement(scope, statement)]


def indices(counter: str, loops: tuple[Loop, ...]) -> dict[str, Loop]:
    return {letter + counter[1:]: loop for letter, loop in zip("ijl", loops)}


def loop_nest(loops: dict[str, Loop], body: Lines) -> Lines:
    for name, loop in reversed(loops.items()):
        body = nested(expressions.loop_header(loop, name), body, "end do")
    return body


def sources_of(program: Program) -> dict[str, str]:
    run = Procedure({}, "main", ["integer, intent(in) :: zero"])
    run.define("subroutine run(zero)", run.block(Scope(program.dialect), program.body))
    return files_of(run.modules)
