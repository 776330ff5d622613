"""Which clauses a construct needs, in any language."""

from generator import model
from generator.model import Block, Construct, Locals, Variable
from generator.rules import Access, Binding, Scope


def clause(head: str, items: list[str]) -> list[str]:
    return [f"{head}{', '.join(items)})"] if items else []


def privatised(block: Block) -> list[Variable]:
    groups = (each.variables for each in block if isinstance(each, Locals))
    return [variable for group in groups for variable in group if variable.by_clause]


def used_in(scope: Scope, block: Block) -> list[Binding]:
    names = model.mentioned(block)
    names |= {scope.bindings[name].element for name in names & scope.bindings.keys()}
    for each in model.walk(block):
        names.update(each.firstprivate if isinstance(each, Construct) else ())
    return [binding for name, binding in scope.bindings.items() if name in names]


def has_lock(binding: Binding) -> bool:
    return binding.variable.guard == "lock" and binding.access != Access.READ


def on_work(scope: Scope, construct: Construct) -> list[str]:
    """The clauses that name no variable."""
    clauses = [hint.text for hint in construct.hints if hint.leaf in construct.leaves]
    if construct.directive == "loop" and not (scope.replicated and scope.direct):
        clauses.append(f"bind({scope.parent if scope.replicated else 'thread'})")
    if len(construct.loops) > 1:
        clauses.append(f"collapse({len(construct.loops)})")
    return clauses


def on_copies(construct: Construct, copied: list[str]) -> list[str]:
    private = privatised(construct.body)
    return [
        *clause("firstprivate(", copied),
        *clause("lastprivate(", list(construct.lastprivate)),
        *clause("private(", [each.name for each in private]),
        *(f"allocate({each.allocator}: {each.name})" for each in private if each.allocator),
    ]


def written_in(scope: Scope, construct: Construct) -> list[Binding]:
    """Leaves out what is lastprivate, since that clause implies the map and the sharing."""
    written = (each for each in used_in(scope, (construct,)) if each.access != Access.READ)
    return [each for each in written if each.variable.name not in construct.lastprivate]


def arrays_read_in(scope: Scope, construct: Construct) -> list[Binding]:
    used = used_in(scope, (construct,))
    return [each for each in used if each.access == Access.READ and each.variable.length]


def shared_by_tasks(scope: Scope, construct: Construct) -> list[str]:
    if not {"task", "taskloop"}.intersection(construct.leaves):
        return []
    reduced = {each.name for each in construct.reductions}
    names = (each.variable.name for each in written_in(scope, construct))
    return [name for name in names if name not in reduced]
