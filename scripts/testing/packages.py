"""Builds a user's project against each form in which Gantry is delivered."""

from functools import partial

from machine import BUILD, ROOT, capture
from report import Outcome, Step

QUICK = ("prefix",)
SLOW = ("deb", "tarball", "fetched", "without-headers")


def check(form: str) -> Outcome:
    return Outcome.of(form, *capture([ROOT / "test/package/check.sh", form, BUILD]))


def steps(full: bool) -> list[Step]:
    forms = QUICK + SLOW if full else QUICK
    return [Step(f"package {form}", partial(check, form)) for form in forms]
