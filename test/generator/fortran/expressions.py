"""The Fortran text of values, updates and loops. None of it overflows or rounds.

Every number, counter and subscript is an integer(8).
"""

from collections.abc import Mapping

from generator import model
from generator.fortran.arrays import TYPES, plus, subscripted
from generator.fortran.dialect import INTEGERS
from generator.model import Loop, Value, Variable
from generator.rules import Access, Binding, Scope

# The text of each counter in scope.
Counters = Mapping[str, str]

FUNCTIONS = {"&": "iand", "|": "ior", "^": "ieor", "min": "min", "max": "max"}
LOGICAL = {"&&": ".and.", "||": ".or.", "==": ".eqv.", "!=": ".neqv."}
REAL_KINDS = {"float": 4, "double": 8}


def element(counters: Counters, binding: Binding, value: Value) -> str:
    """The element that a statement with this value reads or updates."""
    variable = binding.variable
    if binding.element:
        return subscripted(variable, counters[binding.element])
    first, length = binding.section or (0, variable.length)
    terms = [counters[name] for name in value.terms if name in counters]
    index = f"mod({' + '.join([*terms, f'{value.salt}_8'])}, {length}_8)"
    return subscripted(variable, plus(index, first))


def as_number(kind: str, text: str) -> str:
    """Of 32 bits at the most."""
    if kind in model.STRUCTS:
        return f"digest_{kind}({text})"
    if "_Complex" in kind:
        return f"int(real({text}) + 3 * aimag({text}), 8)"
    if kind == "_Bool":
        return f"merge(1_8, 0_8, {text})"
    if kind == "long":
        return f"ibits(ieor({text}, ishft({text}, -32)), 0, 32)"
    return f"int({text}, 8)"


def term(counters: Counters, binding: Binding, value: Value) -> str:
    name, kind = binding.variable.name, binding.variable.type
    if name in counters:
        return counters[name]
    if value.through == "intrinsic" and binding.variable.length:
        if kind == "_Bool":
            return f"count({name}, kind=8)"
        if kind in INTEGERS or kind in REAL_KINDS:
            calls = (f"maxval({name})", f"minval({name})", f"sum(ibits(int({name}, 8), 0, 16))")
            return as_number(kind, calls[value.salt % 3])
    return as_number(kind, element(counters, binding, value))


def hashed(counters: Counters, scope: Scope, value: Value, *more: str) -> str:
    """A number of 24 bits that is not negative."""
    readable = scope.named(Access.READ)
    terms = [term(counters, scope.bindings[n], value) for n in value.terms if n in readable]
    weighted = [f"{each} * {2 * n + 3}" for n, each in enumerate([*terms, *more])]
    total = " + ".join([*weighted, f"{value.salt}_8"])
    text = f"ibits(ibits({total}, 0, 31) * 2654435761_8, 8, 24)"
    if value.through == "recursion":
        return f"recurse({text}, 3 + zero)"
    return f"digest_Padded(make_Padded({text}))" if value.through == "struct" else text


def integer_operand(operator: str, kind: int, number: str) -> str:
    bits = 8 * kind
    if operator in ("&", "|"):
        # A shift by all the bits leaves none, so most operands are the identity.
        bit = f"ishft(1_{kind}, min(mod({number}, {8 * bits}_8), {bits}_8))"
        return f"not({bit})" if operator == "&" else bit
    if operator in ("+", "-"):
        scale = " * 4294967311_8" * (kind == 8)
        return f"int(mod({number}, {2 if kind == 2 else 256}_8){scale}, {kind})"
    if kind == 8:
        return f"({number} - 8388608) * 549755813881_8"
    return f"int(ibits({number} * 40503, 0, {bits - 1}) - {2 ** (bits - 2)}, {kind})"


def operand(variable: Variable, number: str) -> str:
    kind, operator = variable.type, variable.operator
    if kind in model.STRUCTS:
        return f"make_{kind}({number})"
    if "_Complex" in kind:
        return f"cmplx(mod({number}, 256_8), 1, {REAL_KINDS[kind.split()[0]]})"
    if kind == "_Bool":
        period = 32 if operator in ("&&", "||") else 2
        return f"mod({number}, {period}_8) {'/=' if operator == '&&' else '=='} 0"
    small = f"1 - 2 * mod({number}, 2_8)" if operator == "*" else f"mod({number}, 256_8)"
    if kind in REAL_KINDS:
        return f"real({small}, {REAL_KINDS[kind]})"
    if operator == "*":
        return f"int({small}, {INTEGERS[kind]})"
    return integer_operand(operator, INTEGERS[kind], number)


def update(variable: Variable, target: str, number: str) -> str:
    """In the forms that atomic takes."""
    operator, other = variable.operator, operand(variable, number)
    if operator == "merge":
        return f"{target} = merge_{variable.type}({target}, {other})"
    if operator in FUNCTIONS:
        return f"{target} = {FUNCTIONS[operator]}({target}, {other})"
    if operator in LOGICAL:
        return f"{target} = {target} {LOGICAL[operator]} ({other})"
    return f"{target} = {target} {operator} {other}"


def reduction_identifier(variable: Variable) -> str:
    # OpenMP 5.2 has no reduction by "-", which added its copies anyway.
    names = {**FUNCTIONS, **LOGICAL, "-": "+", "merge": f"combine_{variable.type}"}
    return names.get(variable.operator, variable.operator)


def loop_header(loop: Loop, name: str) -> str:
    kind = INTEGERS[loop.type]
    suffix = f"_{kind}" * (kind != 4)
    end = loop.start + loop.count * loop.step
    bound = f"{end - (loop.step if loop.test == '<=' else 1 if loop.step > 0 else -1)}{suffix}"
    if loop.opaque:
        bound += f" + int(zero, {kind})" if suffix else " + zero"
    step = f", {loop.step}{suffix}" * (loop.step != 1)
    return f"do {name} = {loop.start}{suffix}, {bound}{step}"


def iteration_number(loop: Loop, name: str) -> str:
    start = f"({loop.start}_8)" if loop.start < 0 else f"{loop.start}_8"
    distance = f"({name} - {start})" if loop.start else f"int({name}, 8)"
    return distance if loop.step == 1 else f"({distance} / ({loop.step}))"


def struct_definition(kind: str) -> list[str]:
    fields = (f"  {TYPES[member]} :: {name}" for name, member in zip("abc", model.STRUCTS[kind]))
    return [f"type t_{kind}", *fields, "end type"]


def declared_reductions(code: str) -> list[str]:
    """Those that the code names. Flang does not find one through a use statement."""
    return [
        f"!$omp declare reduction(combine_{kind} : t_{kind} : "
        f"omp_out = merge_{kind}(omp_out, omp_in)) initializer(omp_priv = t_{kind}(0, 0, 0))"
        for kind in model.STRUCTS
        if f"combine_{kind}" in code
    ]


def struct_functions(kind: str) -> list[str]:
    merged = ", ".join(
        f"l%{name} + r%{name}" if member in REAL_KINDS else f"ieor(l%{name}, r%{name})"
        for name, member in zip("abc", model.STRUCTS[kind])
    )
    return f"""type(t_{kind}) function make_{kind}(n)
  integer(8), intent(in) :: n
  !$omp declare target
  make_{kind} = t_{kind}(mod(n, 100_8), mod(n, 61_8), mod(n, 7_8))
end function
elemental type(t_{kind}) function merge_{kind}(l, r)
  type(t_{kind}), intent(in) :: l, r
  !$omp declare target
  merge_{kind} = t_{kind}({merged})
end function
integer(8) function digest_{kind}(s)
  type(t_{kind}), intent(in) :: s
  !$omp declare target
  digest_{kind} = s%a + 5 * int(s%b, 8) + 11_8 * s%c
end function""".splitlines()


RECURSE = """recursive integer(8) function recurse(n, depth) result(r)
  integer(8), intent(in) :: n
  integer, intent(in) :: depth
  !$omp declare target
  r = n
  if (depth > 0) r = ieor(recurse(n + 1, depth - 1), recurse(n / 3, depth / 2) / 2)
end function""".splitlines()
