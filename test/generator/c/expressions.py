"""The C text of values, updates and loops. None of it overflows or rounds."""

from generator import model
from generator.model import Loop, Value, Variable
from generator.rules import Access, Binding, Scope

# Arithmetic in these wraps, or is done in an int that it cannot overflow.
WRAPPING = {"unsigned", "unsigned long", "short", "signed char", "unsigned char"}


def element(binding: Binding, index: str) -> str:
    name = binding.variable.name
    if binding.element:
        return f"{name}[{binding.element}]"
    if binding.variable.length:
        first, length = binding.section or (0, binding.variable.length)
        return f"{name}[{f'{first} + ' if first else ''}{index} % {length}]"
    return f"{name}[0]" if binding.pointer else name


def as_unsigned(kind: str, text: str) -> str:
    if kind in model.STRUCTS:
        return f"digest_{kind}({text})"
    if "_Complex" in kind:
        return f"(unsigned)(__real__ {text} + 3 * __imag__ {text})"
    if kind in ("float", "double"):
        return f"(unsigned)(int){text}"
    if "long" in kind:
        return f"(unsigned)({text} ^ {text} >> 32)"
    return text if kind == "unsigned" else f"(unsigned){text}"


def hashed(scope: Scope, value: Value, *more: str) -> str:
    """An unsigned number of 24 bits."""
    readable = scope.named(Access.READ)
    bindings = [scope.bindings[name] for name in value.terms if name in readable]
    counters = [each.variable.name for each in bindings if each.variable.name.startswith("k")]
    index = f"({' + '.join([*counters, str(value.salt)])})"
    terms = [as_unsigned(each.variable.type, element(each, index)) for each in bindings]
    weighted = [f"{term} * {2 * n + 3}" for n, term in enumerate([*terms, *more])]
    text = f"HASH({' + '.join([*weighted, f'{value.salt}u'])})"
    if value.through == "recursion":
        return f"recurse({text}, 3 + zero)"
    return f"digest_Padded(make_Padded({text}))" if value.through else text


def operand(variable: Variable, number: str) -> str:
    """Where an operator soon saturates, most operands are its identity."""
    kind, operator = variable.type, variable.operator
    if kind in model.STRUCTS:
        return f"make_{kind}({number})"
    if "_Complex" in kind:
        part = kind.split()[0]
        return f"__builtin_complex(({part})({number} % 256), ({part})1)"
    if operator in ("&&", "||"):
        return f"{number} % 32 {'!=' if operator == '&&' else '=='} 0"
    if operator in ("&", "|"):
        return f"({kind})({'~' if operator == '&' else ''}RARE_BIT({number}))"
    if operator == "*" and kind == "unsigned short":
        return f"{number} % 32 != 0"
    if operator == "*":
        return f"({kind})({number} | 1)" if kind in WRAPPING else f"{number} % 2 ? 1 : -1"
    if kind in model.INTEGERS and (operator not in "+-" or kind in WRAPPING):
        return f"({kind})WIDEN({number})"
    return f"({kind})({number} % 256)"


def update(variable: Variable, target: str) -> str:
    """In the forms that atomic takes. The operand is called x."""
    operator = variable.operator
    if operator == "merge":
        return f"{target} = merge_{variable.type}({target}, x);"
    if operator in ("min", "max"):
        return f"if ({target} {'>' if operator == 'min' else '<'} x) {{ {target} = x; }}"
    return f"{target} {operator[0]}= x;"


def literal(kind: str, number: int) -> str:
    if number == -(2**63):
        return f"({number + 1}l - 1)"
    if number == -(2**31):
        return f"({number + 1} - 1)"
    suffix = {"unsigned": "u", "long": "l", "unsigned long": "ul"}.get(kind, "")
    return f"{number}{suffix}" if number >= 0 else f"({number}{suffix})"


def loop_header(loop: Loop, name: str) -> str:
    end = loop.start + (loop.count - (loop.test == "<=")) * loop.step
    bound = literal(loop.type, end) + (" + zero" if loop.opaque else "")
    test = loop.test if loop.step > 0 else loop.test.replace("<", ">")
    sign = "+" if loop.step > 0 else "-"
    step = f"{name}{sign * 2}" if abs(loop.step) == 1 else f"{name} {sign}= {abs(loop.step)}"
    start = literal(loop.type, loop.start)
    return f"for ({loop.type} {name} = {start}; {name} {test} {bound}; {step})"


def iteration_number(loop: Loop, name: str) -> str:
    if (loop.start, loop.step) == (0, 1):
        return name
    start = literal(loop.type, loop.start)
    distance = f"{name} - {start}" if loop.step > 0 else f"{start} - {name}"
    return f"({distance}) / {abs(loop.step)}"


def struct_definition(kind: str) -> str:
    members = dict(zip("abc", model.STRUCTS[kind]))
    fields = " ".join(f"{member} {name};" for name, member in members.items())
    return f"""typedef struct {{ {fields} }} {kind};
static inline {kind} make_{kind}(unsigned n) {{ return ({kind}){{n % 100, n % 61, n % 7}}; }}
static inline {kind} merge_{kind}({kind} l, {kind} r) {{
  return ({kind}){{l.a + r.a, l.b + r.b, l.c ^ r.c}};
}}
static inline unsigned digest_{kind}({kind} s) {{ return s.a + 5u * (int)s.b + 11u * s.c; }}
#pragma omp declare reduction(merge : {kind} : omp_out = merge_{kind}(omp_out, omp_in)) \\
    initializer(omp_priv = make_{kind}(0))"""


# Each goes into the sources that name it.
DEFINITIONS = {
    "HASH": "#define HASH(n) ((n) * 2654435761u >> 8)",
    "WIDEN": "#define WIDEN(n) ((n) * 0x9e3779b97f4a7c15ul)",
    "RARE_BIT": "#define RARE_BIT(n) (0x0100000100010001ul << (n) % 8 & -((n) % 11 == 0))",
    "printf": "int printf(const char*, ...);",
    "recurse": """static unsigned recurse(unsigned n, int depth) {
  return depth ? recurse(n + 1, depth - 1) ^ recurse(n / 3, depth / 2) / 2 : n;
}""",
    **{kind: struct_definition(kind) for kind in model.STRUCTS},
}
