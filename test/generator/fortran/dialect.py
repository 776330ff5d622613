"""What Fortran and the front end of flang 22 allow."""

from generator import clauses, model
from generator.model import Block, Branch, Construct, Locals, Loop, Repeat, Variable
from generator.rules import WORKSHARING, Dialect, Scope, require

# Fortran has no unsigned types. That name is the model's simplest type, so it is the default one.
INTEGERS = {"unsigned": 4, "int": 4, "long": 8, "short": 2, "signed char": 1}
BITWISE = ("&", "|", "^")
POINTERS = ("pointer", "strided")
DEFERRED = ("allocatable", *POINTERS)


def can_count(variable: Variable) -> bool:
    """Whether it has room for what a linear clause or an ordered region makes of it."""
    return variable.operator == "+" and INTEGERS.get(variable.type, 0) >= 4


def has_close_sections(block: Block) -> bool:
    """Whether a `parallel sections` stands here, with no plain `parallel` and no call around it."""
    for each in block:
        if isinstance(each, Construct) and each.directive == "parallel sections":
            return True
        if isinstance(each, Locals) and has_close_sections(each.writers):
            return True
        shields = isinstance(each, Construct) and each.directive == "parallel"
        if isinstance(each, Locals | Repeat | Branch | Construct) and not shields:
            if has_close_sections(each.body):
                return True
    return False


def check_flang_accepts(scope: Scope, construct: Construct) -> None:
    leaves = construct.leaves
    if "target" in leaves:
        require(not construct.linear)
    if "target" in leaves and not {"teams", "parallel"}.intersection(leaves):
        # Flang refuses these if any other construct has mapped the variable.
        require(all(name.startswith("k") for name in construct.firstprivate))
    if leaves[-1] in ("teams", "single", "sections") or leaves[-2:] == ["teams", "loop"]:
        # Their copies could lose their lower bounds, which is refused.
        require(not any(scope.bindings[name].variable.length for name in construct.firstprivate))
    if "taskloop" in leaves:
        require(not construct.reductions)
    if "distribute" in leaves and "simd" not in leaves:
        require(not construct.lastprivate)
    if "simd" in leaves:
        require(not construct.ordered)
    if construct.directive == "loop" and scope.parent == "teams":
        require(not construct.reductions)
    if construct.directive.startswith("parallel masked"):
        require(scope.parent != "teams")
    if construct.linear and "parallel" in leaves:
        require(scope.parent in ("host", "target", "distribute"))
    if leaves[-1] in ("for", "simd", "target"):
        require(not any(each.allocator for each in clauses.privatised(construct.body)))
    if {*WORKSHARING, "task", "taskloop"}.intersection(leaves):
        require(not has_close_sections(construct.body))


class Fortran(Dialect):
    name = "fortran"
    operators = {
        **{name: ("+", "-", "*", *BITWISE, "min", "max") for name in INTEGERS},
        "signed char": ("*", *BITWISE, "min", "max"),  # a sum could overflow
        "_Bool": ("&&", "||", "==", "!="),
        **{
            name: operators
            for name, operators in model.OPERATORS.items()
            if name in model.STRUCTS or name.startswith(("float", "double"))
        },
    }
    counters = {
        name: (-high, high)
        for name, (low, high) in model.INTEGERS.items()
        if name in INTEGERS and low
    }
    directives = tuple(
        form for form in model.DIRECTIVES if form not in ("parallel loop", "taskloop simd")
    )

    def check_construct(self, scope: Scope, construct: Construct) -> None:
        leaves = set(construct.leaves)
        for name in construct.linear + construct.ordered:
            require(can_count(scope.bindings[name].variable))
            require(not leaves & {"distribute", "taskloop"})
        if "target" in leaves:
            # Such a pointer would keep the address that it has on the host.
            copied = (scope.bindings[name].variable for name in construct.firstprivate)
            require(not any(each.storage in POINTERS for each in copied))
        require(not construct.ordered or ("for" in leaves and not scope.concurrent))
        for reduction in construct.reductions:
            require(not (reduction.section and scope.bindings[reduction.name].variable.rows))
        check_flang_accepts(scope, construct)

    def check_variable(self, scope: Scope, variable: Variable) -> None:
        super().check_variable(scope, variable)
        require(variable.length or not (variable.storage or variable.rows))
        require(not variable.rows or variable.length % variable.rows == 0)
        require(variable.storage != "saved" or scope.parent == "host")
        # A private clause would have to name the pointer's target too.
        require(not (variable.by_clause and variable.storage == "strided"))

    def check_loop(self, loop: Loop) -> None:
        super().check_loop(loop)
        low, high = self.counters[loop.type]
        # The number of iterations is worked out in the counter's own kind.
        require((loop.count + 1) * abs(loop.step) <= high)
        require(loop.count or low < loop.start < high)
