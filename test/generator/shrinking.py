"""Makes a failing program smaller, one legal step at a time."""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, TypeVar

from generator import model, rules
from generator.languages import AnyProgram, sources_of
from generator.model import Construct, Locals, Loop, Program, Variable

P = TypeVar("P", bound=AnyProgram)


def cuts(node: Any) -> Iterator[Any]:
    """Steps that take away whole statements, clauses or variables."""
    if not isinstance(node, tuple) or not node or isinstance(node[0], int):
        return
    if len(node) > 3:
        yield from (node[: len(node) // 2], node[len(node) // 2 :])
    for index, item in enumerate(node):
        yield node[:index] + node[index + 1 :]
        if isinstance(item, Locals):
            yield node[:index] + item.writers + item.body + node[index + 1 :]
        elif hasattr(item, "body"):
            yield node[:index] + item.body + node[index + 1 :]


def simplifications(node: Any) -> Iterator[Any]:
    if isinstance(node, tuple):
        return
    if isinstance(node, Construct):
        for directive in model.DIRECTIVES:
            if set(directive.split()) < set(node.leaves):
                loops = node.loops if model.LOOP_LEAVES.intersection(directive.split()) else ()
                yield replace(node, directive=directive, loops=loops)
    if isinstance(node, Loop):
        yield Loop(node.count)
        yield from (replace(node, count=n) for n in (1, 2, node.count // 2) if n < node.count)
    if isinstance(node, Variable):
        yield Variable(node.name, length=node.length)
        yield replace(node, length=node.length // 2)
    for each in fields(node):
        if each.default is not MISSING and not isinstance(each.default, tuple):
            yield replace(node, **{each.name: each.default})


def anywhere(node: Any, steps: Callable[[Any], Iterator[Any]]) -> Iterator[Any]:
    """The node with one step made in it, the outermost first."""
    if isinstance(node, tuple):
        yield from steps(node)
        for index, item in enumerate(node):
            for changed in anywhere(item, steps):
                yield (*node[:index], changed, *node[index + 1 :])
    elif is_dataclass(node):
        yield from steps(node)
        for each in fields(node):
            for changed in anywhere(getattr(node, each.name), steps):
                yield replace(node, **{each.name: changed})


def shrink(program: P, fails: Callable[[P], bool], trials: int) -> P:
    """Calls `fails` at most `trials` times."""
    tried = {repr((sources_of(program), program.level))}

    def still_fails(candidate: P) -> bool:
        if len(tried) > trials or (isinstance(candidate, Program) and not rules.is_legal(candidate)):
            return False
        key = repr((sources_of(candidate), candidate.level))
        if key in tried:
            return False
        tried.add(key)
        return fails(candidate)

    while True:
        before = program
        for steps in (cuts, simplifications):
            # Steps that were no use seldom become so, and therefore wait for the next round.
            position = 0
            candidates = list(anywhere(program, steps))
            while position < len(candidates):
                if still_fails(candidates[position]):
                    program = candidates[position]
                    candidates = list(anywhere(program, steps))
                else:
                    position += 1
        if program == before:
            return program
