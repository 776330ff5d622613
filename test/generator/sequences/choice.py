"""Makes a sequence from a seed."""

import random

from generator.sequences import model
from generator.sequences.model import Block, Branch, Call, Data, Host, Move, Region, Repeat
from generator.sequences.model import Sequence, Step, Sum

# How often a step may run. The longest loops outlast a simulated queue's depth.
MOST_RUNS = 150
MOST_REGIONS = 14  # each costs time in the compiler
DIRECTIVES = ("target", "target parallel for", *("target teams distribute parallel for",) * 3)
CALLS = ("own", "exported", "exported", "other", "pointer", "recursive")
LEAVES = ("region",) * 9 + ("host",) * 5 + ("move",) * 3 + ("sum",)
NESTS = ("repeat",) * 3 + ("call",) * 3 + ("branch", "data")


class Chooser:
    def __init__(self, language: str, seed: int) -> None:
        self.random = random.Random(seed)
        self.regions = 0
        is_c = language == "c"
        # A program has few features, since each one that needs a wait shortens the chains.
        operands = model.OPERANDS + model.C_OPERANDS * is_c
        self.operands = ["value", *self.random.sample(operands, 3)]
        deeds = model.HOST_DEEDS + model.C_HOST_DEEDS * is_c
        self.deeds = ["mix", "read", "write", *["look"] * 2 * is_c, *self.random.sample(deeds, 2)]
        if any("pinned" in operand for operand in self.operands):
            self.deeds += ["share"] * 2

    def step(self, runs: int, depth: int) -> Step:
        pick, array = self.random.choice, self.random.randrange(model.ARRAYS)
        kind = pick(LEAVES + NESTS * (depth < 3))
        if kind in ("region", "sum") and self.regions < MOST_REGIONS:
            self.regions += 1
            names_arrays, nowait = self.random.random() < 0.3, self.random.random() < 0.04
            region = Region(array, pick(DIRECTIVES), pick(self.operands), names_arrays, nowait)
            return region if kind == "region" else Sum(array)
        if kind == "move":
            return Move(array, pick(("from", "to", "again")), pick((False, True)))
        if kind == "repeat":
            count = pick([n for n in (0, 1, 2, 3, 3, 5, 20, 140) if n * runs <= MOST_RUNS])
            return Repeat(count, self.block(runs * max(count, 1), depth + 1))
        if kind == "call":
            call = pick([each for each in CALLS if each != "recursive" or 3 * runs <= MOST_RUNS])
            return Call(call, self.block(runs * (3 if call == "recursive" else 1), depth + 1))
        if kind == "branch":
            return Branch(self.block(runs, depth + 1))
        if kind == "data":
            return Data(array, self.block(runs, depth + 1))
        # A region is deferred only if some path from it gets past whatever could tell.
        host = Host(array, pick(self.deeds))
        return Branch((host,)) if self.random.random() < 0.5 else host

    def block(self, runs: int, depth: int) -> Block:
        size = self.random.randint(1, 4) if depth else self.random.randint(8, 14)
        return tuple(self.step(runs, depth) for _ in range(size))


def generate(language: str, seed: int) -> Sequence:
    chooser = Chooser(language, seed)
    pick = chooser.random.choice
    body = (Repeat(pick((1, 2, 2)), chooser.block(1, 0)),)
    length, on_heap = pick((8, 8, 70, 300)), pick((False, True))
    return Sequence(language, body, length, on_heap, pick((0, 1, *(2, 3) * 5)))
