"""Runs commands, and measures their time and memory."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

RADLAYER = [sys.executable, "-m", "radlayer"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak, over the command and its children, of resident memory added together."""


def options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds enron/ and ham.mbox.gz")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "radlayer-benchmarks"), help="for generated mail"
    )
    return parser


def run(command: list[str], **environment: str) -> Cost:
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL
    )
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    while waiter.join(0.25) or waiter.is_alive():
        peak = max(peak, resident(process.pid))
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - started, peak)


def resident(pid: int) -> float:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]) / 1e6
    return 0


def fresh(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    return path


def size(path: Path) -> float:
    """In megabytes."""
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file()) / 1e6


def index(source: Path | str, owners: list[str], home: Path, *extra: str, **environment: str) -> Cost:
    environment["RADLAYER_HOME"] = str(fresh(home))
    run([*RADLAYER, "add", str(source), *(f"--me={address}" for address in owners), *extra], **environment)
    return run([*RADLAYER, "sync"], **environment)


def index_with_mu(maildir: Path, home: Path) -> Cost:
    run(["mu", "init", "--quiet", f"--maildir={maildir}", f"--muhome={fresh(home)}"])
    return run(["mu", "index", "--quiet", f"--muhome={home}"])
