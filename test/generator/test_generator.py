"""Tests of the generator that need no compiler."""

import os
import subprocess
import sys
import unittest

from generator import model, rules
from generator.choice import generate
from generator.model import Construct, Locals, Loop, Program, Reduction, Update, Variable
from generator.running import difference, doubt
from generator.shrinking import shrink


def kernel(variable: Variable, *constructs: Construct) -> Program:
    return Program((Locals((variable,), constructs),))


def has_nested_parallelism(program: Program) -> bool:
    def regions(block: model.Block) -> list[Construct]:
        constructs = (each for each in model.walk(block) if isinstance(each, Construct))
        return [each for each in constructs if "parallel" in each.leaves]

    return any(regions(outer.body) for outer in regions(program.body))


class GeneratorTest(unittest.TestCase):
    def test_a_seed_gives_the_same_program_in_every_process(self) -> None:
        command = [sys.executable, "-m", "generator.main", "--print", "--seeds", "1-20"]
        first, second = (
            subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": order})
            for order in ("1", "2")
        )
        self.assertEqual(first, second)

    def test_shrinking_keeps_only_what_fails(self) -> None:
        def fails(candidate: Program) -> bool:
            self.assertTrue(rules.is_legal(candidate))
            return has_nested_parallelism(candidate)

        program = next(filter(has_nested_parallelism, map(generate, range(100))))
        small = shrink(program, fails, trials=1000)
        self.assertTrue(has_nested_parallelism(small))
        self.assertLessEqual(len(list(model.walk(small.body))), 4)

    def test_no_lock_guards_a_variable_that_teams_share(self) -> None:
        body = (Update("v"),)
        shared = Construct("target teams distribute", "k", (Loop(4),), body)
        reduced = Construct(shared.directive, "k", shared.loops, body, (Reduction("v"),))
        self.assertTrue(rules.is_legal(kernel(Variable("v"), shared)))
        self.assertFalse(rules.is_legal(kernel(Variable("v", guard="critical"), shared)))
        self.assertTrue(rules.is_legal(kernel(Variable("v", guard="critical"), reduced)))

    def test_a_barrier_must_part_two_writers(self) -> None:
        def region(*body: model.Statement) -> Program:
            return kernel(Variable("v"), Construct("target parallel", "k", body=body))

        masked = Construct("masked", "k", body=(Update("v"),))
        single = Construct("single", "k", body=(Update("v"),))
        self.assertFalse(rules.is_legal(region(masked, single)))
        self.assertTrue(rules.is_legal(region(masked, model.Barrier(), single)))

    def test_lines_are_a_multiset(self) -> None:
        self.assertIsNone(difference("1\n2\n", "2\n1\n"))
        self.assertIsNotNone(difference("1\n1\n", "1\n"))

    def test_the_witness_must_see_gantry_launch_every_kernel(self) -> None:
        self.assertIsNone(doubt(["launched"]))
        self.assertIsNotNone(doubt([]))
        self.assertIsNotNone(doubt(["launched", "declined"]))
        self.assertIsNotNone(doubt([f"library {sys.executable}", "launched"]))
