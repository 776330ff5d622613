"""An archive of built programs and their expected output, for a machine with no compiler."""

import io
import subprocess
import tarfile
import threading
from pathlib import Path

SOURCES = ("__init__.py", "replay.py", "running.py")
LIBATOMIC = "libatomic.so.1"


class SavedSet:
    """Unpacked, it is a folder that python3 can run."""

    def __init__(self, path: Path, witness: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.archive = tarfile.open(path, "w:xz")
        self.lock = threading.Lock()
        self.archive.add(witness, witness.name)
        # Flang links every program with it, and a GPU machine may lack it.
        atomic = subprocess.check_output(["cc", f"-print-file-name={LIBATOMIC}"], text=True)
        self.archive.add(Path(atomic.strip()).resolve(), f"lib/{LIBATOMIC}")
        for name in SOURCES:
            self.archive.add(Path(__file__).with_name(name), f"generator/{name}")
        self.add_text("__main__.py", "from generator.replay import main\n\nexit(main())\n")

    def add_text(self, name: str, text: str) -> None:
        member = tarfile.TarInfo(name)
        member.size = len(text.encode())
        self.archive.addfile(member, io.BytesIO(text.encode()))

    def add(self, seed: int, arch: str, program: Path, expected: str) -> None:
        stripped = program.with_name("stripped")
        subprocess.run(["strip", program, "-o", stripped], check=True)
        with self.lock:
            self.archive.add(stripped, f"programs/{arch}/{seed}")
            self.add_text(f"programs/{arch}/{seed}.expected", expected)

    def close(self) -> None:
        self.archive.close()
