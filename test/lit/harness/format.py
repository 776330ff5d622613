"""What running a test means: its RUN lines pass, it used the device, and no sanitizer objects."""

import re
import subprocess
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner

from .sanitizers import FINDING

COMPILE_SCRIPT = str(Path(__file__).with_name("compile.py"))
LAUNCHES_NO_KERNEL = re.compile(r"\bNO-KERNEL: *\S")


def take_findings(witness_log: Path) -> str:
    """Reads and removes the logs that sanitizers have left, one for each process of a test."""
    findings = ""
    for log in witness_log.parent.glob(f"{witness_log.stem}.sanitizer.*"):
        text = log.read_text(errors="replace")
        findings += text if FINDING.search(text) else ""
        log.unlink()
    return findings


class WitnessedTest(lit.formats.ShTest):  # type: ignore[misc]
    def __init__(self, library: Path) -> None:
        super().__init__(execute_external=True)
        self.library = library

    def execute(self, test: Any, lit_config: Any) -> Any:
        log = Path(lit.TestRunner.getTempPaths(test)[1] + ".tmp.witness")
        log.unlink(missing_ok=True)
        take_findings(log)
        result = super().execute(test, lit_config)
        # An exit status would not do: some commands are meant to fail.
        if findings := take_findings(log):
            return lit.Test.Result(lit.Test.FAIL, f"{findings}\n{result.output}")
        if result.code != lit.Test.PASS:
            return result

        events = set(log.read_text().splitlines()) if log.exists() else set()
        if objection := self.objection(events, Path(test.getSourcePath()).read_text()):
            return lit.Test.Result(lit.Test.FAIL, f"{objection}\n\n{result.output}")
        return result

    def objection(self, events: set[str], source: str) -> str | None:
        for event in events:
            kind, _, path = event.partition(" ")
            if kind == "library" and Path(path).resolve() != self.library.resolve():
                return f"The program ran on {path}, not on {self.library}."
        if "declined" in events:
            return "A target region fell back to the host, though offloading was mandatory."
        if "launched" not in events and not LAUNCHES_NO_KERNEL.search(source):
            return "No kernel ran on a device. Use %run, or give the reason after NO-KERNEL."
        return None


class CompileOnlyTest(lit.formats.ShTest):  # type: ignore[misc]
    """Runs a test's compile commands and nothing else, for a machine that has no compiler."""

    def execute(self, test: Any, lit_config: Any) -> Any:
        if test.config.unsupported:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "")
        script = lit.TestRunner.parseIntegratedTestScript(test)
        if isinstance(script, lit.Test.Result):
            return script
        test.xfails = []

        folder, base = lit.TestRunner.getTempPaths(test)
        Path(folder).mkdir(parents=True, exist_ok=True)
        lines = lit.TestRunner.applySubstitutions(
            script,
            lit.TestRunner.getDefaultSubstitutions(test, folder, base),
            dict.fromkeys(test.config.available_features, True),
            recursion_limit=test.config.recursiveExpansionLimit,
        )
        commands = [
            command
            for line in lines
            for command in re.sub(r"^%dbg\([^)]*\)", "", line).split("&&")
            if COMPILE_SCRIPT in command
        ]
        done = subprocess.run(
            [lit_config.getBashPath(), "-ec", "\n".join(commands)],
            env=test.config.environment,
            capture_output=True,
            text=True,
        )
        return lit.Test.Result(lit.Test.FAIL if done.returncode else lit.Test.PASS, done.stderr)
