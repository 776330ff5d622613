"""The choices that only a Fortran program has."""

from collections.abc import Sequence
from dataclasses import replace

from generator import rules
from generator.choice import Chooser
from generator.fortran.dialect import DEFERRED, Fortran, can_count
from generator.model import Call, Construct, Update, Value, Variable
from generator.rules import Scope

STORAGES = ("", "", "automatic", *DEFERRED, "allocatable", "strided")
LOWER_BOUNDS = (1, 1, 1, 0, -2, 5)
SHAPES = ((1, 3), (2, 2), (3, 2), (3, 4), (4, 8), (13, 5))
# Those that take a linear or an ordered clause, and those that have room for them.
SEQUENCING = (
    *("target", "target parallel", "target parallel for", "parallel", "simd"),
    *("parallel for", "parallel for", "parallel for simd", "for", "for", "for simd"),
)


class FortranChooser(Chooser):
    dialect = Fortran()
    kernel_sources = ("", "", "other")
    conditions = ("zero /= 0", "zero == 0", ".false.", ".true.")

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.guards += ("named",) * ("critical" in self.guards)
        self.guards += ("lock",) * 5 * ("lock" in self.guards)
        self.allocators &= self.chance(0.3)
        self.device_storages = self.chance(0.3)
        self.array_syntax = self.chance(0.3)
        self.sequences = self.chance(0.3)

    def value(self, scope: Scope) -> Value:
        value = super().value(scope)
        if self.array_syntax and self.chance(0.3):
            return replace(value, through="intrinsic")
        return value

    def variable(self, scope: Scope) -> Variable:
        variable = super().variable(scope)
        if self.sequences and self.chance(0.6):
            return replace(variable, type=self.pick(("int", "long")), operator="+", length=0)
        if not variable.length:
            return variable
        variable = replace(variable, lower=self.pick(LOWER_BOUNDS))
        if self.chance(0.3):
            rows, columns = self.pick(SHAPES)
            variable = replace(variable, rows=rows, length=rows * columns)
        if scope.parent == "host":
            return replace(variable, storage=self.pick((*STORAGES, "saved")))
        return replace(variable, storage=self.pick(STORAGES) if self.device_storages else "")

    def claim(self, construct: Construct, variable: Variable) -> Construct:
        if self.sequences and can_count(variable) and not variable.length and self.chance(0.8):
            if self.chance(0.5):
                return replace(construct, linear=(*construct.linear, variable.name))
            return replace(construct, ordered=(*construct.ordered, variable.name))
        return super().claim(construct, variable)

    def directive(self, scope: Scope) -> str:
        if self.sequences and self.chance(0.5):
            leaves = rules.next_leaves(scope)
            if wanted := [form for form in SEQUENCING if form.split()[0] in leaves]:
                return self.pick(wanted)
        return super().directive(scope)

    def construct(self, scope: Scope, runs: int) -> Construct:
        construct = super().construct(scope, runs)
        hints = construct.hints
        if construct.ordered:
            hints = tuple(hint for hint in hints if "nonmonotonic" not in hint.text)
        return replace(
            construct, hints=hints, master=self.chance(0.4), implicit_maps=self.chance(0.3)
        )

    def update(self, scope: Scope) -> Update:
        return replace(super().update(scope), whole=self.array_syntax and self.chance(0.5))

    def call(self, sources: Sequence[str], depth: int) -> Call:
        dummies = self.pick(("", "adjustable", "assumed", "assumed", "deferred"))
        return replace(super().call(sources, depth), dummies=dummies)

    def calls_kernel(self) -> bool:
        return self.chance(0.35)
