"""Which programs are legal OpenMP, free of races, and mean the same without their directives.

Both the random choices and the shrinker's are held against these rules.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from generator import model
from generator.model import Barrier, Block, Branch, Call, Construct, Locals, Loop, Print, Program
from generator.model import Repeat, Statement, Update, Variable


class Illegal(Exception):
    pass


def require(condition: object) -> None:
    if not condition:
        raise Illegal


class Access(Enum):
    READ = auto()
    OWN = auto()  # no other thread touches it
    OFFERED = auto()  # shared, but the next construct that divides the work may have it alone
    GUARDED = auto()  # other threads of the team update it
    ATOMIC = auto()  # other teams or SIMD lanes update it, and no lock is sure to exclude those


@dataclass(frozen=True)
class Binding:
    variable: Variable
    access: Access
    element: str = ""  # the counter that names the only element that may be updated
    section: tuple[int, int] | None = None  # the only elements that may be
    partial: bool = False  # a reduction's private copy
    pointer: bool = False


class Dialect(ABC):
    """What one language and its compiler's front end allow. The checks raise Illegal."""

    name: str
    operators: dict[str, tuple[str, ...]]  # of each type
    counters: dict[str, tuple[int, int]]  # the range of each type that a loop may count in
    directives: tuple[str, ...]

    @abstractmethod
    def check_construct(self, scope: Scope, construct: Construct) -> None:
        pass

    def check_variable(self, scope: Scope, variable: Variable) -> None:
        require(variable.operator in self.operators[variable.type])

    def check_loop(self, loop: Loop) -> None:
        low, high = self.counters[loop.type]
        ends = [loop.start, loop.start + loop.count * loop.step]
        if loop.test == "<=":
            ends.append(ends[1] - loop.step)
        require(all(low <= end <= high for end in ends))
        require(loop.test != "!=" or abs(loop.step) == 1)


@dataclass(frozen=True)
class Scope:
    dialect: Dialect
    bindings: dict[str, Binding] = field(default_factory=dict)
    parent: str = "host"  # the innermost leaf construct
    replicated: bool = False  # every team or thread runs this code, so it may have no effects
    concurrent: bool = False  # inside a loop construct, which bars most directives and routines
    simd: bool = False
    direct: bool = False  # no declaration or call has come between the parent and this code
    alone: bool = False  # this is the parent's only statement

    def named(self, *accesses: Access) -> list[str]:
        return [name for name, each in self.bindings.items() if each.access in accesses]

    def changing(self, changes: dict[Access, Access | None]) -> Scope:
        """A change to None hides those variables."""
        bindings = {}
        for name, each in self.bindings.items():
            if access := changes.get(each.access, each.access):
                bindings[name] = replace(each, access=access)
        return replace(self, bindings=bindings)

    def adding(self, *bindings: Binding) -> Scope:
        added = {each.variable.name: each for each in bindings}
        return replace(self, bindings=self.bindings | added, alone=False)

    def counting(self, counter: str) -> Scope:
        return self.adding(Binding(Variable(counter), Access.READ))

    def may_guard(self, guard: str) -> bool:
        if self.concurrent or self.parent in ("host", "teams"):
            return False
        return guard == "atomic" or not self.simd

    def may_call_routines(self) -> bool:
        """Where OpenMP's routines are barred, only the witness sees that code ran on a device."""
        return not self.concurrent and self.parent not in ("host", "teams")

    def guards(self, update: Update) -> bool:
        each = self.bindings[update.name]
        needlessly = update.always_guarded and self.may_guard(each.variable.guard)
        return each.access != Access.OWN or needlessly

    def may_update(self, name: str) -> bool:
        each = self.bindings.get(name)
        if not each or self.replicated or each.access == Access.READ:
            return False
        guard = each.variable.guard
        excludes = each.access == Access.GUARDED or guard == "atomic"
        return each.access == Access.OWN or (excludes and self.may_guard(guard))


UNWRITABLE: dict[Access, Access | None] = {each: None for each in Access if each != Access.READ}
WORKSHARING = {"for", "sections", "single", "masked"}
REDUCING = {"teams", "parallel", "for", "sections", "simd", "loop", "taskloop"}
COPYING = {"target", "teams", "parallel", "task", "taskloop"}
CHANGES: dict[str, dict[Access, Access | None]] = {
    "target": {},
    "teams": {Access.OWN: Access.OFFERED},
    "distribute": {Access.OFFERED: Access.ATOMIC},
    "parallel": {Access.OWN: Access.OFFERED},
    "for": {Access.OFFERED: Access.GUARDED},
    "sections": {Access.OFFERED: Access.GUARDED},
    "single": {Access.OFFERED: Access.OWN},
    "masked": {Access.OFFERED: Access.OWN},
    "simd": {Access.OWN: Access.ATOMIC, Access.GUARDED: Access.ATOMIC},
    "loop": UNWRITABLE,
    "taskloop": {Access.OWN: Access.GUARDED},
    "taskgroup": {Access.OWN: Access.GUARDED},
    "task": {},
}


def next_leaves(scope: Scope) -> set[str]:
    if scope.parent == "host":
        return {"target"}
    if scope.replicated and scope.parent == "teams":
        return {"distribute", "loop"}
    if scope.replicated:
        return {"for", "loop"} if scope.concurrent else WORKSHARING | {"loop"}
    if scope.parent == "teams":
        return {"parallel"}
    if scope.simd:
        return {"simd"}
    if scope.concurrent:
        return {"parallel", "simd", "loop"}
    leaves = {"parallel", "simd", "loop", "taskloop", "taskgroup"}
    if scope.parent == "target":
        leaves |= WORKSHARING | ({"teams"} if scope.alone else set())
    if scope.parent == "taskgroup" and scope.direct:
        leaves.add("task")
    return leaves


def iterations(loops: tuple[Loop, ...]) -> int:
    return math.prod(loop.count for loop in loops)


def claimed(scope: Scope, construct: Construct) -> list[Binding]:
    """The variables that a construct's clauses take for themselves, as its body sees them."""
    leaves = set(construct.leaves)
    first = construct.leaves[0]
    dividing = first in WORKSHARING or (first == "loop" and scope.replicated)
    names = [*construct.divided, *construct.sequenced, *(r.name for r in construct.reductions)]
    require(len(set(names)) == len(names))
    require(all(name in scope.bindings and not scope.bindings[name].element for name in names))
    inside = []
    for reduction in construct.reductions:
        each = scope.bindings[reduction.name]
        require(leaves & REDUCING and each.access == (Access.OFFERED if dividing else Access.OWN))
        if reduction.section:
            require(not each.section and sum(reduction.section) <= each.variable.length)
        section = reduction.section or each.section
        inside.append(replace(each, access=Access.OWN, section=section, partial=True))
    for name in construct.divided:
        each = scope.bindings[name]
        require(construct.loops and each.access in (Access.OWN, Access.OFFERED))
        require(not each.section and max(1, iterations(construct.loops)) <= each.variable.length)
        inside.append(replace(each, access=Access.OWN, element=construct.counter))
    for name in construct.sequenced:
        each = scope.bindings[name]
        require(construct.loops and iterations(construct.loops) and "loop" not in leaves)
        shared = dividing or first == "distribute"
        require(each.access == (Access.OFFERED if shared else Access.OWN))
        require(not (each.partial or each.pointer or each.variable.length))
        if name not in construct.ordered:
            inside.append(replace(each, access=Access.READ))
    return inside


def enter_construct(scope: Scope, construct: Construct) -> Scope:
    leaves = construct.leaves
    require(construct.directive in scope.dialect.directives)
    require(bool(construct.loops) == bool(model.LOOP_LEAVES.intersection(leaves)))
    require(not construct.nowait or leaves[0] in ("target", "for", "sections", "single"))
    require(construct.body or "sections" not in leaves)
    require(not construct.firstprivate or leaves[0] in COPYING)
    require(set(construct.firstprivate) <= set(scope.named(Access.READ)))
    for loop in construct.loops:
        scope.dialect.check_loop(loop)
    inside = claimed(scope, construct)
    scope.dialect.check_construct(scope, construct)
    visible = {name: each for name, each in scope.bindings.items() if name not in construct.ordered}
    scope = replace(scope, bindings=visible)
    for leaf in leaves:
        require(leaf in next_leaves(scope))
        scope = replace(
            scope.changing(CHANGES[leaf]),
            parent=leaf,
            replicated=leaf in ("teams", "parallel"),
            concurrent=scope.concurrent or leaf == "loop",
            simd=scope.simd or leaf == "simd",
            alone=True,
        )
    scope = scope.adding(*inside)
    scope = scope.counting(construct.counter) if construct.loops else scope
    return replace(scope, direct=True, alone=len(construct.body) == 1)


def enter_writers(scope: Scope, statement: Locals) -> Scope:
    for each in statement.variables:
        scope.dialect.check_variable(scope, each)
        require(each.guard != "atomic" or each.type not in model.STRUCTS)
        require(each.guard != "lock" or scope.may_guard("lock"))
        require(not each.allocator or (each.by_clause and scope.parent != "loop"))
        if each.by_clause:
            require(scope.direct and scope.parent not in ("masked", "taskgroup"))
        if each.allocator in ("omp_thread_mem_alloc", "omp_pteam_mem_alloc"):
            # A nested construct's threads may not be able to reach such memory.
            require(scope.parent in ("parallel", "for", "sections", "single"))
            require(not any(isinstance(inner, Construct) for inner in model.walk((statement,))))
    if scope.replicated:
        scope = scope.changing(UNWRITABLE)
    scope = scope.adding(*(Binding(each, Access.OWN) for each in statement.variables))
    return replace(scope, replicated=False, direct=False)


def enter_readers(scope: Scope, statement: Locals) -> Scope:
    readable = (Binding(each, Access.READ) for each in statement.variables)
    return replace(scope.adding(*readable), direct=False)


def enter_call(scope: Scope, call: Call) -> Scope:
    require(call.source != "twice" or scope.parent == "host")
    passed = (
        replace(each, pointer=each.access != Access.READ or each.variable.length > 0)
        for each in scope.bindings.values()
    )
    return replace(scope.adding(*passed), direct=False)


def enter_branch(scope: Scope) -> Scope:
    return replace(scope, alone=False, direct=scope.direct and scope.parent == "taskgroup")


def unsettled(block: Block, pending: set[str]) -> set[str]:
    """What some thread may still be writing after replicated code, for want of a barrier."""
    for statement in block:
        match statement:
            case Barrier():
                pending = set()
            case Construct():
                names = model.written((statement,))
                require(not names & pending)
                waits = statement.leaves[0] in ("for", "sections", "single")
                pending = set() if waits and not statement.nowait else pending | names
            case Locals() | Call(depth=0):
                pending = unsettled(statement.body, pending)
            case Branch():
                pending = pending | unsettled(statement.body, pending)
            case Repeat() | Call():
                pending = pending | unsettled(statement.body * 2, pending)
    return pending


def prints(block: Block) -> bool:
    return any(isinstance(statement, Print) for statement in model.walk(block))


def check_statement(scope: Scope, statement: Statement) -> None:
    match statement:
        case Update():
            require(scope.may_update(statement.name))
        case Print():
            require(not (scope.replicated or scope.concurrent or scope.simd))
        case Barrier():
            require(scope.replicated and scope.parent == "parallel" and not scope.concurrent)
        case Locals():
            require(not (scope.replicated and prints(statement.writers)))
            check_block(enter_writers(scope, statement), statement.writers)
            check_block(enter_readers(scope, statement), statement.body)
        case Repeat():
            scope.dialect.check_loop(statement.loop)
            check_block(enter_branch(scope).counting(statement.counter), statement.body)
        case Branch():
            require(scope.parent != "host")  # every program must launch a kernel
            check_block(enter_branch(scope), statement.body)
        case Call():
            check_block(enter_call(scope, statement), statement.body)
        case Construct():
            check_block(enter_construct(scope, statement), statement.body)


def check_block(scope: Scope, block: Block) -> None:
    for statement in block:
        check_statement(scope, statement)
    if scope.replicated:
        unsettled(block, set())


def is_legal(program: Program) -> bool:
    try:
        check_block(Scope(program.dialect), program.body)
    except Illegal:
        return False
    return any(isinstance(statement, Construct) for statement in model.walk(program.body))
