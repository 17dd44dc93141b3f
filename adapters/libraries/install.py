"""Installs a topology's Python libraries once per checksum, or packs their list for a jar.

install.py REQUIREMENTS                    prints the environment that finds them, as NAME=value lines
install.py REQUIREMENTS FOLDER [--vendor]  writes the list into FOLDER, with wheels if asked
"""

from __future__ import annotations

import fcntl
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

VENDORED = "shamal-wheels"
INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[ =]*(?![a-z]+://)(\S.*)")
# `pip freeze` writes a checkout so. Its code does not change on a worker, so it is installed like any other.
EDITABLE_URL = re.compile(r"^(-e|--editable)[ =]*(?=\w+\+\w+://)")
LOCAL_PATH = re.compile(r"-e|--editable|[.~]|\w[^\s:;@]*(/|\.(whl|zip|tar\.gz)(?![\w.-]))")
MAX_FILES = 100
TAIL_LINES = 20


@dataclass
class Wanted:
    """A requirements file with its includes spelt out, so that one text says all and can travel."""

    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    files: int = 0

    def read(self, path: Path, into: list[str]) -> None:
        self.files += 1
        if self.files > MAX_FILES:
            sys.exit(f"{path}: more than {MAX_FILES} files are included. Does one include itself?")
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            sys.exit(f"{path} is not UTF-8 text. Save it as UTF-8.")
        except OSError as error:
            sys.exit(f"{path} cannot be read: {error.strerror}.")
        for written in text.replace("\\\n", "").splitlines():
            line = EDITABLE_URL.sub("", re.sub(r"(^|\s)#.*", "", written).strip())
            if include := INCLUDE.fullmatch(line):
                is_constraint = include[1] in ("-c", "--constraint")
                self.read(path.parent / include[2].strip("\"'"), self.constraints if is_constraint else into)
            elif LOCAL_PATH.match(line):
                sys.exit(f'{path}: "{line}" is a local path, which other machines lack. Put that package in resources.')
            elif line:
                into.append(line)

    def write(self, folder: Path) -> Path:
        lines = self.requirements
        if self.constraints:
            (folder / "constraints.txt").write_text("\n".join([*self.constraints, ""]), encoding="utf-8")
            lines = ["-c constraints.txt", *lines]
        (folder / "requirements.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
        return folder / "requirements.txt"


def pip(*args: str | Path) -> str | None:
    """Returns the end of its output if it fails. Storm does not read a starting child's stderr, which could fill."""
    if importlib.util.find_spec("pip") is None:
        sys.exit(f"{sys.executable} has no pip, which installs this topology's libraries. Install python3-pip.")
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-input", *map(str, args)]
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    return "\n".join(done.stdout.splitlines()[-TAIL_LINES:]) if done.returncode else None


def pack(wanted: Wanted, folder: Path, vendor: bool) -> None:
    listed = wanted.write(folder)
    if not vendor or not wanted.requirements:
        return
    if failure := pip("wheel", "--wheel-dir", folder / VENDORED, "-r", listed):
        sys.exit(f"pip could not fetch the libraries:\n{failure}")
    # Hashing the wheels here spares each start of each child from it.
    digest = hashlib.sha256()
    for wheel in sorted((folder / VENDORED).iterdir()):
        digest.update(wheel.read_bytes())
    (folder / VENDORED / "checksum").write_text(digest.hexdigest())


def install(wanted: Wanted, vendored: Path) -> Path:
    wheels = (vendored / "checksum").read_text() if vendored.is_dir() else ""
    identity = [wanted.requirements, wanted.constraints, wheels, sysconfig.get_config_var("SOABI")]
    cache = Path(os.environ["SHAMAL_LIBRARIES"])
    target = cache / f"python-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]}"
    cache.mkdir(parents=True, exist_ok=True)
    with open(f"{target}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.is_dir():
            print("installing the topology's Python libraries", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                fill(Path(scratch), wanted, sorted(vendored.glob("*.whl"))).rename(target)
    return target


def fill(scratch: Path, wanted: Wanted, wheels: list[Path]) -> Path:
    site = scratch / "site"
    command = ("install", "--no-user", "--no-warn-conflicts", "--target", site)
    misfit = pip(*command, "--no-index", "--no-deps", *wheels) if wheels else ""
    if misfit is None:
        return site
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir()
    if wanted.requirements and (failure := pip(*command, "-r", wanted.write(scratch))):
        before = misfit and f"The jar's wheels do not fit this machine:\n{misfit}\n"
        sys.exit(f"{before}pip could not install the topology's libraries:\n{failure}")
    return site


def main(file: str, folder: str | None = None, *flags: str) -> None:
    wanted = Wanted()
    wanted.read(Path(file), wanted.requirements)
    if folder is not None:
        pack(wanted, Path(folder), "--vendor" in flags)
        return
    site = install(wanted, Path(file).parent / VENDORED)
    for name, first in (("PYTHONPATH", site), ("PATH", site / "bin")):
        print(f"{name}={os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"{error}. To keep libraries in another folder, set SHAMAL_LIBRARIES.")
