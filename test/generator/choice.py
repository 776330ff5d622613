"""Makes a program from a seed. A choice that breaks a rule is simply made again."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from generator import model, rules
from generator.model import Barrier, Block, Branch, Call, Construct, Hint, Locals, Loop, Print
from generator.model import Program, Reduction, Repeat, Statement, Update, Value, Variable
from generator.rules import Access, Dialect, Illegal, Scope

T = TypeVar("T")

# How often a statement may run. It keeps the simulators quick, and a float's sums exact.
MOST_RUNS = 600
COUNTS = (0, 1, 2, 2, 3, 3, 4, 5, 7, 8, 13, 31, 32, 33, 63, 64, 65, 127, 128, 129, 200, 300)
LENGTHS = (0, 0, 0, 0, 0, 1, 2, 3, 3, 5, 7, 9, 33, 65, 130)
LONGEST_REDUCED = 33
THREADS = (1, 2, 3, 5, 31, 32, 33, 64, 65, 96, 128)
CHUNKS = (1, 2, 3, 7, 32, 64, 100)
ALLOCATORS = ("default", "large_cap", "high_bw", "low_lat", "cgroup", "pteam", "thread")
# The rest have 1. These favour what has room for a nest, and what users write most.
LEAF_WEIGHTS = {"teams": 60, "distribute": 3, "parallel": 9, "for": 3, "taskgroup": 5, "task": 60}
FORM_WEIGHTS = {
    "target": 14,
    "target teams": 4,
    "target teams distribute": 4,
    "target teams distribute parallel for": 5,
    "target parallel": 2,
    "teams": 2,
    "distribute": 2,
    "distribute parallel for": 2,
    "parallel": 3,
    "parallel for": 4,
    "for": 2,
}


class Chooser:
    dialect: Dialect
    kernel_sources: tuple[str, ...]  # of a function that holds a kernel
    conditions: tuple[str, str, str, str]  # false and true at run time, then as constants

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0
        # One fault can hide another, and so can a second printf, so a program has few features.
        self.prints = self.pick((0, 0, 0, 0, 1, 1, 3))
        self.labels = self.prints > 1
        self.sources = self.pick((("",), ("",), ("", "other")))
        self.guards = ("atomic",) * 3 + self.pick(((), (), ("critical",), ("critical", "lock")))
        self.tasks = self.chance(0.25)
        self.allocators = self.chance(0.2)
        self.types = ["unsigned", "int", *self.random.sample(list(self.dialect.operators), 3)]
        self.fuel = 0

    def pick(self, options: Sequence[T]) -> T:
        rules.require(options)
        return self.random.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def value(self, scope: Scope) -> Value:
        readable = scope.named(Access.READ)
        terms = tuple(name for name in readable if name in readable[-2:] or self.chance(0.7))
        through = self.pick(("recursion", "struct")) if self.chance(0.06) else ""
        return Value(terms, self.random.randrange(1, 1000), through)

    def variable(self, scope: Scope) -> Variable:
        kind = self.pick(self.types)
        operators = self.dialect.operators[kind]
        operator = operators[0] if self.chance(0.4) else self.pick(operators)
        guard = "critical" if kind in model.STRUCTS else self.pick(self.guards)
        if guard == "lock" and not scope.may_guard(guard):
            guard = "critical"
        length = self.pick(LENGTHS)
        variable = Variable(self.name("v"), kind, operator, length, guard, self.value(scope))
        if scope.direct and self.chance(0.8 if self.allocators else 0.3):
            allocator = f"omp_{self.pick(ALLOCATORS)}_mem_alloc" if self.allocators else ""
            return replace(variable, by_clause=True, allocator=allocator)
        return variable

    def loop(self, most: int) -> Loop:
        count = self.pick([count for count in COUNTS if count <= max(most, 1)])
        count = count or self.pick((0, 1))
        loop = Loop(count, opaque=self.chance(0.5))
        if self.chance(0.5):
            return loop
        kind = self.pick(list(self.dialect.counters))
        low, high = self.dialect.counters[kind]
        step = self.pick((1, 1, 1, 2, 3, 7, -1, -1, -2, -5))
        span = abs(step) * count
        lowest = self.pick((0, 1, 10, -3, low, high - span))
        start = lowest if step > 0 else lowest + span
        varied = Loop(count, kind, start, step, self.pick(("<", "<", "<=", "!=")), loop.opaque)
        with suppress(Illegal):
            self.dialect.check_loop(varied)
            return varied
        return loop

    def number(self, options: Sequence[int]) -> str:
        return f"{self.pick(options)}{self.pick(('', '', ' + zero'))}"

    def hints(self, leaves: list[str]) -> tuple[Hint, ...]:
        chunk = self.number(CHUNKS)
        schedules = ("static", "dynamic", "guided", "monotonic: dynamic", "nonmonotonic: guided")
        schedule = self.pick((*schedules, "static", "auto", "runtime"))
        if schedule in schedules and self.chance(0.6):
            schedule += f", {chunk}"
        condition = self.pick(self.conditions)
        offers = (
            ("target", 0.05, f"if(target: {self.conditions[1]})"),
            ("teams", 0.7, f"num_teams({self.number((1, 2, 2, 3, 4, 7))})"),
            ("teams", 0.5, f"thread_limit({self.number(THREADS)})"),
            ("distribute", 0.15, "dist_schedule(static)"),
            ("distribute", 0.3, f"dist_schedule(static, {self.number(CHUNKS)})"),
            ("parallel", 0.4, f"num_threads({self.number(THREADS)})"),
            ("parallel", 0.12, f"if(parallel: {condition})"),
            ("for", 0.5, f"schedule({schedule})"),
            ("simd", 0.3, f"{self.pick(('simdlen', 'safelen'))}({self.pick((2, 4, 8))})"),
            ("simd", 0.1, f"if(simd: {condition})"),
            ("taskloop", 0.5, f"{self.pick(('grainsize', 'num_tasks'))}({chunk})"),
            ("task", 0.3, f"{self.pick(('if', 'final'))}({condition})"),
        )
        chosen = {
            (leaf, text.partition("(")[0]): Hint(leaf, text)
            for leaf, probability, text in offers
            if leaf in leaves and self.chance(probability)
        }
        return tuple(chosen.values())

    def claim(self, construct: Construct, variable: Variable) -> Construct:
        name, length = variable.name, variable.length
        if length and self.chance(0.5):
            return replace(construct, divided=(*construct.divided, name))
        if not length and self.chance(0.25):
            return replace(construct, lastprivate=(*construct.lastprivate, name))
        section = None
        if length > LONGEST_REDUCED or (length and self.chance(0.3)):
            first = self.random.randrange(min(length, 3))
            section = (first, self.random.randint(1, min(length - first, 7)))
        return replace(construct, reductions=(*construct.reductions, Reduction(name, section)))

    def directive(self, scope: Scope) -> str:
        allowed = sorted(rules.next_leaves(scope))
        firsts = [leaf for leaf in allowed for _ in range(LEAF_WEIGHTS.get(leaf, 1))]
        first = self.pick([leaf for leaf in firsts if self.tasks or "task" not in leaf])
        forms = [form for form in self.dialect.directives if form.split()[0] == first]
        forms = [form for form in forms if self.tasks or "task" not in form]
        return self.pick([form for form in forms for _ in range(FORM_WEIGHTS.get(form, 1))])

    def construct(self, scope: Scope, runs: int) -> Construct:
        directive = self.directive(scope)
        leaves = directive.split()
        loops: tuple[Loop, ...] = ()
        if model.LOOP_LEAVES.intersection(leaves):
            for _ in range(self.pick((1, 1, 1, 1, 2, 2, 3))):
                loops += (self.loop(MOST_RUNS // (runs * max(1, rules.iterations(loops)))),)
        size = 1 if directive == "target" and self.chance(0.5) else self.pick((1, 1, 2, 2, 3))
        placeholders = (Barrier(),) * size
        construct = Construct(directive, self.name("k"), loops, placeholders)
        inside = rules.enter_construct(scope, construct)

        for name, each in scope.bindings.items():
            for _ in range(2):
                if each.access == Access.READ and self.chance(0.1):
                    more = replace(construct, firstprivate=(*construct.firstprivate, name))
                elif each.access != Access.READ and self.chance(0.6):
                    more = self.claim(construct, each.variable)
                else:
                    continue
                with suppress(Illegal):
                    inside, construct = rules.enter_construct(scope, more), more
                    break
        nowait = self.chance(0.03 if leaves[0] == "target" else 0.3)
        nowait &= leaves[0] in ("target", "for", "sections", "single")
        runs *= max(1, rules.iterations(loops))
        if inside.replicated:
            runs *= 2
        body = self.block(inside, runs, size)
        return replace(construct, body=body, hints=self.hints(leaves), nowait=nowait)

    def locals(self, scope: Scope, runs: int) -> Locals:
        variables = tuple(self.variable(scope) for _ in range(self.pick((1, 1, 2))))
        rules.require(runs * sum(each.length for each in variables) <= 8 * MOST_RUNS)
        statement = Locals(variables)
        # Each of a team's threads may run these.
        writer_runs = runs * 32 if scope.replicated else runs
        writers = self.block(rules.enter_writers(scope, statement), writer_runs, 1)
        body = self.block(rules.enter_readers(scope, statement), runs, self.pick((1, 1, 2)))
        return Locals(variables, writers, body)

    def update(self, scope: Scope) -> Update:
        names = [name for name in scope.bindings if scope.may_update(name)]
        return Update(self.pick(names + names[-1:] * 2), self.value(scope), self.chance(0.1))

    def call(self, sources: Sequence[str], depth: int) -> Call:
        return Call(self.name("f"), (), self.pick(sources), depth)

    def statement(self, scope: Scope, runs: int) -> Statement:
        kinds = ["construct"] * 8 if scope.replicated else ["update"] * 4
        if scope.parent == "taskgroup" and scope.direct:
            kinds += ["construct"] * 12
        if self.fuel > 0 and not (scope.simd and self.chance(0.7)):
            kinds += ["construct"] * (24 if scope.parent == "target" else 7)
            kinds += ["locals"] * 5 + ["call"] * 2 + ["repeat", "branch"]
        if self.prints and runs <= 70:
            kinds += ["print"] * 3
        if scope.replicated:
            kinds.append("barrier")
        kind = self.pick(kinds)
        if kind == "update":
            return self.update(scope)
        if kind == "barrier":
            return Barrier()
        if kind == "print":
            self.prints -= 1
            return Print(self.value(scope), self.name("p") if self.labels else "")
        self.fuel -= 1
        if kind == "construct":
            return self.construct(scope, runs)
        if kind == "locals":
            return self.locals(scope, runs)
        if kind == "branch":
            return Branch(self.value(scope), self.block(rules.enter_branch(scope), runs, 1))
        if kind == "repeat":
            counter, loop = self.name("k"), self.loop(min(5, MOST_RUNS // runs))
            inside = rules.enter_branch(scope).counting(counter)
            return Repeat(counter, loop, self.block(inside, runs * max(1, loop.count), 1))
        depth = self.pick((0, 0, 0, 2)) if runs * 3 <= MOST_RUNS else 0
        call = self.call(self.sources, depth)
        return replace(call, body=self.block(rules.enter_call(scope, call), runs * (depth + 1), 1))

    def block(self, scope: Scope, runs: int, size: int) -> Block:
        block: Block = ()
        for _ in range(8 * size):
            before = self.fuel, self.prints
            try:
                longer = (*block, self.statement(scope, runs))
                rules.check_block(scope, longer)
            except Illegal:
                self.fuel, self.prints = before
                continue
            block = longer
            if len(block) == size:
                break
        return block

    def calls_kernel(self) -> bool:
        return not self.chance(0.9)

    def kernel(self, scope: Scope) -> Statement:
        self.fuel = self.pick((1, 2, 3, 4, 5, 6))
        if not self.calls_kernel():
            return self.construct(scope, 1)
        call = self.call(self.kernel_sources, 0)
        return replace(call, body=(self.construct(rules.enter_call(scope, call), 1),))

    def program(self) -> Program:
        scope = Scope(self.dialect)
        if self.chance(0.02):
            many = range(self.pick((40, 200)))
            inputs = Locals(tuple(Variable(self.name("v"), initial=Value((), n)) for n in many))
        else:
            inputs = Locals(tuple(self.variable(scope) for _ in range(self.pick((0, 1, 2)))))
        scope = rules.enter_readers(scope, inputs)
        empty = Scope(self.dialect)
        results = Locals(tuple(self.variable(empty) for _ in range(self.pick((1, 2, 2, 3)))))
        scope = rules.enter_writers(scope, results)
        kernels = tuple(self.kernel(scope) for _ in range(self.pick((1, 1, 1, 1, 1, 2))))
        body = replace(inputs, body=(replace(results, writers=kernels),))
        return Program(self.dialect, (body,), self.pick((0, 1, 2, 2, 3, 3)))


def shows_something(program: Program) -> bool:
    """Whether any work reaches the variables that the host prints."""
    statements = list(model.walk(program.body))
    results = [each for each in statements if isinstance(each, Locals)][1]
    names = {variable.name for variable in results.variables}
    return any(isinstance(each, Update) and each.name in names for each in statements)


def generate(chooser: type[Chooser], seed: int) -> Program:
    attempt = 0
    while True:
        with suppress(Illegal):
            program = chooser(seed << 16 | attempt).program()
            if rules.is_legal(program) and shows_something(program):
                return program
        attempt += 1
