"""Tests of the generator that need no compiler of Gantry's."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from itertools import product
from pathlib import Path

from generator import building, model, rules
from generator.choice import generate
from generator.fortran.expressions import loop_header
from generator.languages import FLANG, LANGUAGES, sources_of
from generator.model import Call, Construct, Locals, Loop, Program, Reduction, Update
from generator.model import Value, Variable
from generator.running import difference, doubt
from generator.shrinking import shrink

C, FORTRAN = LANGUAGES["c"].chooser, LANGUAGES["fortran"].chooser


def kernel(variable: Variable, *constructs: Construct) -> Program:
    return Program(C.dialect, (Locals((variable,), constructs),))


def in_fortran(program: Program) -> Program:
    return replace(program, dialect=FORTRAN.dialect)


def has_nested_parallelism(program: Program) -> bool:
    def regions(block: model.Block) -> list[Construct]:
        constructs = (each for each in model.walk(block) if isinstance(each, Construct))
        return [each for each in constructs if "parallel" in each.leaves]

    return any(regions(outer.body) for outer in regions(program.body))


class GeneratorTest(unittest.TestCase):
    def test_a_seed_gives_the_same_program_in_every_process(self) -> None:
        for name, kind in product(LANGUAGES, ("nests", "sequences")):
            command = [sys.executable, "-m", "generator.main", "--print", "--language", name]
            command += ["--kind", kind]
            first, second = (
                subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": order})
                for order in ("1", "2")
            )
            self.assertEqual(first, second)

    def test_shrinking_keeps_only_what_fails(self) -> None:
        def fails(candidate: Program) -> bool:
            self.assertTrue(rules.is_legal(candidate))
            return has_nested_parallelism(candidate)

        for chooser in (C, FORTRAN):
            programs = (generate(chooser, seed) for seed in range(100))
            small = shrink(next(filter(has_nested_parallelism, programs)), fails, trials=1000)
            self.assertIs(small.dialect, chooser.dialect)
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


class FortranTest(unittest.TestCase):
    def test_what_flang_refuses_is_left_to_c(self) -> None:
        last = Construct("target teams distribute", "k", (Loop(4),), lastprivate=("v",))
        self.assertTrue(rules.is_legal(kernel(Variable("v"), last)))
        self.assertFalse(rules.is_legal(in_fortran(kernel(Variable("v"), last))))

    def test_only_the_ordered_region_touches_its_variable(self) -> None:
        loop = Construct("target parallel for", "k", (Loop(4),), ordered=("v",))
        self.assertTrue(rules.is_legal(in_fortran(kernel(Variable("v"), loop))))
        racing = replace(loop, body=(Update("v"),))
        self.assertFalse(rules.is_legal(in_fortran(kernel(Variable("v"), racing))))

    def test_a_loop_has_its_count_of_iterations(self) -> None:
        for count, step, test in product((0, 1, 5), (1, 3, -1, -2), ("<", "<=")):
            header = loop_header(Loop(count, start=-3, step=step, test=test), "i")
            first, last, stride = [*map(int, re.findall(r"-?\d+", header)), 1][:3]
            self.assertEqual(max((last - first + stride) // stride, 0), count, header)

    def test_counting_the_iterations_must_not_overflow(self) -> None:
        wide = Construct("target simd", "k", (Loop(200, "signed char", start=-100),))
        self.assertTrue(rules.is_legal(kernel(Variable("v"), wide)))
        self.assertFalse(rules.is_legal(in_fortran(kernel(Variable("v"), wide))))

    def test_threads_pass_no_copy_of_a_strided_array(self) -> None:
        def text(storage: str) -> str:
            call = Call("f", (Update("v1", Value(("k",))),))
            loop = Construct("target parallel for", "k", (Loop(4),), (call,))
            program = in_fortran(kernel(Variable("v1", length=3, storage=storage), loop))
            return sources_of(program)["main.F90"]

        self.assertIn(":: v1(1:3)", text("allocatable"))
        self.assertIn(":: v1(1:)", text("strided"))

    @unittest.skipUnless(shutil.which(FLANG), "needs flang")
    def test_the_programs_are_valid_to_flang(self) -> None:
        front_end = [FLANG, "-fc1", "-cpp", "-fopenmp", "-fopenmp-version=52", "-fsyntax-only"]
        for seed in range(1, 13):
            program = generate(FORTRAN, seed)
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                building.write_sources(program, Path(folder))
                steps = [[*front_end, name] for name in sources_of(program)]
                self.assertIsNone(building.run_commands(steps, Path(folder)))
