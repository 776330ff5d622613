"""What C and clang allow."""

from generator import model
from generator.choice import Chooser
from generator.model import Construct
from generator.rules import Dialect, Scope, require


class C(Dialect):
    name = "c"
    operators = model.OPERATORS
    counters = model.INTEGERS
    directives = model.DIRECTIVES

    def check_construct(self, scope: Scope, construct: Construct) -> None:
        # Clang refuses a reduction on a loop that binds to teams, unless the two are combined.
        if construct.directive == "loop" and scope.parent == "teams":
            require(not construct.reductions)


class CChooser(Chooser):
    dialect = C()
    kernel_sources = ("twice", "twice", "other")
    conditions = ("zero", "!zero", "0", "1")
