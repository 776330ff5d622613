"""The Fortran text that declares, makes, subscripts and passes variables."""

from generator import model
from generator.fortran.dialect import DEFERRED, INTEGERS, POINTERS
from generator.model import Variable
from generator.rules import Binding

TYPES = {
    **{name: f"integer({kind})" for name, kind in INTEGERS.items()},
    **{name: f"type(t_{name})" for name in model.STRUCTS},
    "unsigned": "integer",
    "unsigned char": "integer(1)",
    "_Bool": "logical",
    "float": "real(4)",
    "double": "real(8)",
    "float _Complex": "complex(4)",
    "double _Complex": "complex(8)",
}


def plus(text: str, number: int) -> str:
    return f"{text} {'+' if number > 0 else '-'} {abs(number)}" if number else text


def extents(variable: Variable) -> list[int]:
    rows = variable.rows
    return [rows, variable.length // rows] if rows else [variable.length]


def ranges(variable: Variable, section: tuple[int, int] | None = None) -> list[tuple[int, int]]:
    spans = [section] if section else [(0, extent) for extent in extents(variable)]
    return [(variable.lower + first, variable.lower + first + n - 1) for first, n in spans]


def shape(variable: Variable, form: str = "{}:{}", section: tuple[int, int] | None = None) -> str:
    """`form` is given the lower and the upper bound of each dimension."""
    return f"({', '.join(form.format(*ends) for ends in ranges(variable, section))})"


def part(variable: Variable, section: tuple[int, int] | None) -> str:
    return variable.name + (shape(variable, section=section) if section else "")


def reduced(variable: Variable, section: tuple[int, int] | None) -> str:
    # In a reduction clause, flang takes a section of one element for an empty one.
    if section and section[1] == 1:
        return f"{variable.name}({variable.lower + section[0]})"
    return part(variable, section)


def subscripted(variable: Variable, index: str) -> str:
    """The element that has this place, from 0, in storage order."""
    if not variable.length:
        return variable.name
    rows = variable.rows
    places = [f"mod({index}, {rows}_8)", f"({index}) / {rows}"] if rows else [index]
    return f"{variable.name}({', '.join(plus(place, variable.lower) for place in places)})"


def strided_target(variable: Variable) -> tuple[Variable, str]:
    """The array that a strided pointer points into, and the section of it that it points at."""
    name, length = f"{variable.name}_all", variable.length
    if variable.rows:
        rows, columns = extents(variable)
        size, section = (rows + 2) * (columns + 2), f"2:{rows + 1}, 2:{columns + 1}"
        return Variable(name, variable.type, length=size, rows=rows + 2), section
    section = f"2:{2 * length}:2" if variable.initial.salt % 3 else f"{2 * length}:2:-2"
    return Variable(name, variable.type, length=2 * length + 1), section


def declarations(variable: Variable) -> list[str]:
    kind, name, storage = TYPES[variable.type], variable.name, variable.storage
    if not variable.length:
        return [f"{kind} :: {name}"]
    if storage not in DEFERRED:
        bounds = shape(variable, "{}:{} + zero" if storage == "automatic" else "{}:{}")
        return [f"{kind}{', save' * (storage == 'saved')} :: {name}{bounds}"]
    attribute = "pointer" if storage in POINTERS else storage
    lines = [f"{kind}, {attribute} :: {name}{shape(variable, ':')}"]
    if storage == "strided":
        target, _ = strided_target(variable)
        lines.append(f"{kind}, target :: {target.name}{shape(target)}")
    return lines


def allocation(variable: Variable) -> str:
    return f"allocate({variable.name}{shape(variable)})"


def dummy_form(actual: str, wanted: str, on_host: bool) -> str:
    """How a dummy array is declared, given the storage or the form of the actual one."""
    if wanted == "deferred":
        return actual if actual in DEFERRED else "assumed"
    # An explicit shape could mean a copy, which would undo what other threads write meanwhile.
    return "assumed" if actual in ("assumed", *POINTERS) and not on_host else wanted


def dummy(binding: Binding, form: str) -> str:
    variable = binding.variable
    if form in DEFERRED:
        return declarations(variable)[0]
    bounds = {"": "{}:{}", "adjustable": "{}:{} + zero", "assumed": "{}:"}[form]
    return f"{TYPES[variable.type]} :: {variable.name}{shape(variable, bounds, binding.section)}"
