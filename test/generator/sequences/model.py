"""A sequence of regions and data constructs, with the host's code between them.

The serial reference keeps a second copy of each array for the device, and its count of references.
So the host may read or write its own copy at any time, and every sequence is legal. All that the
host reads goes into one hash, which later regions and branches depend on.

A field's default is its simplest value, which is what the shrinker tries.
"""

from __future__ import annotations

from dataclasses import dataclass

ARRAYS = 3
MODULUS = 65521  # of every value, so that nothing overflows
TABLE = 4  # the length of the small array, and of that in pinned memory

# How a region comes by a value that the host has just computed.
OPERANDS = ("value", "mapped", "firstprivate", "struct", "returned", "always")
# These go through a pointer: an attached one, or one to memory that the host shares.
C_OPERANDS = ("attached", "pinned", "pinned in struct")
HOST_DEEDS = ("mix", "read", "write", "print", "clock", "atomic")
C_HOST_DEEDS = ("volatile", "copy", "look", "share")


@dataclass(frozen=True)
class Region:
    """Changes one array on the device by the next."""

    array: int = 0
    directive: str = "target"
    operand: str = "value"
    names_arrays: bool = False  # in a map clause
    nowait: bool = False  # and then a taskwait


@dataclass(frozen=True)
class Sum:
    array: int = 0


@dataclass(frozen=True)
class Move:
    array: int = 0
    motion: str = "from"  # or "to", or "again" for `exit data` and then `enter data`
    part: bool = False  # of the array


@dataclass(frozen=True)
class Host:
    array: int = 0
    deed: str = "mix"


@dataclass(frozen=True)
class Data:
    array: int = 0
    body: Block = ()


@dataclass(frozen=True)
class Repeat:
    count: int = 1
    body: Block = ()


@dataclass(frozen=True)
class Branch:
    body: Block = ()


@dataclass(frozen=True)
class Call:
    """The body is a function's."""

    kind: str = "own"  # or "exported", "other" for another source, "pointer" or "recursive"
    body: Block = ()


Step = Region | Sum | Move | Host | Data | Repeat | Branch | Call
Block = tuple[Step, ...]


@dataclass(frozen=True)
class Sequence:
    language: str
    body: Block = ()
    length: int = 8  # of the arrays
    on_heap: bool = False
    level: int = 2  # of optimisation
