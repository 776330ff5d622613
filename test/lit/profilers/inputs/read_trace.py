"""Checks a trace against the rules of Perfetto's importer, and prints a line for each slice."""

import json
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def end_of(event: Event) -> Any:
    return event["ts"] + event["dur"]


def check_nesting(slices: list[Event]) -> None:
    """On one track, two slices are either apart or one within the other."""
    open_slices: list[Event] = []
    for event in sorted(slices, key=lambda each: (each["ts"], -each["dur"])):
        assert event["dur"] >= 0, event
        while open_slices and end_of(open_slices[-1]) <= event["ts"]:
            open_slices.pop()
        assert not open_slices or end_of(event) <= end_of(open_slices[-1]), (open_slices, event)
        open_slices.append(event)


def main() -> None:
    trace = json.loads(Path(sys.argv[1]).read_bytes().decode("utf-8"), parse_float=Decimal)
    assert trace["metadata"]["gantry_trace_version"] == 1
    events = trace["traceEvents"]
    assert {event["ph"] for event in events} <= {"M", "X"}
    tracks = {each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"}
    slices = [event for event in events if event["ph"] == "X"]
    for track in tracks:
        check_nesting([event for event in slices if event["tid"] == track])

    causes = {event["bind_id"]: event for event in slices if event.get("flow_out")}
    effects = {event["bind_id"]: event for event in slices if event.get("flow_in")}
    assert causes.keys() == effects.keys()
    assert all(causes[arrow]["ts"] <= effect["ts"] for arrow, effect in effects.items())

    lines = [f"process {each['args']['name']}" for each in events if each["name"] == "process_name"]
    for event in slices:
        arguments = ", ".join(f"{key}={value}" for key, value in event["args"].items())
        fields = [event["cat"], event["name"], tracks[event["tid"]], arguments]
        lines.append(" | ".join([*fields, f"{int(event['dur'] * 1000)} ns"]))
    sys.stdout.buffer.write("\n".join(lines).encode() + b"\n")


main()
