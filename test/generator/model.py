"""What a generated program is made of.

Each variable has one commutative operator, and is first updated and only then read. So no result
depends on which thread made an update, or when. The host's code is a block like any other.

A field's default is its simplest value, which is what the shrinker tries. Types and operators
have C's names in every language.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from generator.rules import Dialect

INTEGERS = {
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**63), 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "signed char": (-128, 127),
    "unsigned char": (0, 255),
}
STRUCTS = {
    "Bytes3": ("unsigned char", "unsigned char", "unsigned char"),
    "Shorts3": ("short", "short", "short"),
    "Words3": ("unsigned", "float", "unsigned char"),
    "Padded": ("signed char", "double", "short"),
}
INTEGER_OPERATORS = ("+", "-", "*", "&", "|", "^", "&&", "||", "min", "max")
OPERATORS: dict[str, tuple[str, ...]] = {
    **{name: INTEGER_OPERATORS for name in INTEGERS},
    **{name: ("merge",) for name in STRUCTS},
    "_Bool": ("&&", "||"),
    "float": ("+", "*", "min", "max"),
    "double": ("+", "*", "min", "max"),
    "float _Complex": ("+",),
    "double _Complex": ("+",),
}

_DISTRIBUTE = [f"distribute{rest}" for rest in ("", " simd", " parallel for", " parallel for simd")]
_TEAMS = ["teams", "teams loop", *(f"teams {form}" for form in _DISTRIBUTE)]
_PARALLEL = ["parallel", "parallel for", "parallel for simd", "parallel loop"]
DIRECTIVES = (
    "target",
    *(f"target {form}" for form in (*_TEAMS, *_PARALLEL, "simd")),
    *_TEAMS,
    *_DISTRIBUTE,
    *_PARALLEL,
    *("parallel sections", "parallel masked", "parallel masked taskloop", "masked taskloop"),
    *("for", "for simd", "loop", "simd", "sections", "single", "masked"),
    *("taskgroup", "task", "taskloop", "taskloop simd"),
)
LOOP_LEAVES = {"distribute", "for", "loop", "simd", "taskloop"}


@dataclass(frozen=True)
class Value:
    """A hash of the terms. Those that cannot be read where it stands are left out."""

    terms: tuple[str, ...] = ()
    salt: int = 1
    through: str = ""  # "recursion", "struct" or Fortran's "intrinsic": what it passes through


@dataclass(frozen=True)
class Variable:
    name: str
    type: str = "unsigned"
    operator: str = "+"
    length: int = 0  # 0 is a scalar
    guard: str = "atomic"  # or "critical", "named" or "lock": how threads that share it update it
    initial: Value = Value()
    by_clause: bool = False  # a private clause of the construct around it takes its declaration
    allocator: str = ""  # in an allocate clause beside that one
    # The rest describe a Fortran array.
    storage: str = ""  # "saved", "automatic", "allocatable", "pointer", or a "strided" pointer
    lower: int = 1  # the lower bound of each dimension
    rows: int = 0  # the first extent, if it has two dimensions


@dataclass(frozen=True)
class Loop:
    count: int
    type: str = "int"
    start: int = 0
    step: int = 1
    test: str = "<"  # or "<=" or "!="; mirrored for a negative step
    opaque: bool = False  # the compiler cannot tell the bound


@dataclass(frozen=True)
class Reduction:
    name: str
    section: tuple[int, int] | None = None  # the first element, and how many


@dataclass(frozen=True)
class Hint:
    """A clause that changes no result. It is left out unless the directive has that leaf."""

    leaf: str
    text: str


@dataclass(frozen=True)
class Update:
    name: str
    value: Value = Value()
    always_guarded: bool = False
    whole: bool = False  # of every element of a Fortran array, where the thread owns them all


@dataclass(frozen=True)
class Print:
    value: Value = Value()
    label: str = ""


@dataclass(frozen=True)
class Barrier:
    pass


@dataclass(frozen=True)
class Locals:
    """`writers` update the variables, and `body` reads them. The host prints its own."""

    variables: tuple[Variable, ...]
    writers: Block = ()
    body: Block = ()


@dataclass(frozen=True)
class Repeat:
    counter: str
    loop: Loop
    body: Block = ()


@dataclass(frozen=True)
class Branch:
    condition: Value = Value()
    body: Block = ()


@dataclass(frozen=True)
class Call:
    """The body is a function, which gets the variables that it updates through pointers."""

    name: str
    body: Block = ()
    source: str = ""  # "other", or "twice" for one that is compiled twice; else the caller's
    depth: int = 0  # of recursion
    dummies: str = ""  # Fortran's arrays: "adjustable", "assumed", or "deferred" if they can be


@dataclass(frozen=True)
class Construct:
    directive: str
    counter: str  # the number of the iteration
    loops: tuple[Loop, ...] = ()
    body: Block = ()
    reductions: tuple[Reduction, ...] = ()
    divided: tuple[str, ...] = ()  # arrays in which each iteration has an element to itself
    lastprivate: tuple[str, ...] = ()
    firstprivate: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    nowait: bool = False
    # Only Fortran has the rest.
    linear: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()  # an ordered region folds each iteration's number into these
    master: bool = False  # masked has its older name
    implicit_maps: bool = False  # no clause names the arrays that a target maps

    @property
    def sequenced(self) -> tuple[str, ...]:
        """The scalars that end as if the iterations had run in order."""
        return self.lastprivate + self.linear + self.ordered

    @property
    def leaves(self) -> list[str]:
        return self.directive.split()


Statement = Update | Print | Barrier | Locals | Repeat | Branch | Call | Construct
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Program:
    dialect: Dialect
    body: Block
    level: int = 2  # of optimisation


def walk(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        if isinstance(statement, Locals):
            yield from walk(statement.writers)
        if not isinstance(statement, Update | Print | Barrier):
            yield from walk(statement.body)


def written(block: Block) -> set[str]:
    names = set()
    for statement in walk(block):
        if isinstance(statement, Update):
            names.add(statement.name)
        elif isinstance(statement, Construct):
            names |= {*statement.sequenced, *(each.name for each in statement.reductions)}
    return names


def mentioned(block: Block) -> set[str]:
    names = written(block)
    for statement in walk(block):
        match statement:
            case Update(value=value) | Print(value=value) | Branch(condition=value):
                names.update(value.terms)
            case Locals(variables=variables):
                names.update(term for each in variables for term in each.initial.terms)
    return names
