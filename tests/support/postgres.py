"""A temporary PostgreSQL cluster on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.processes import free_port, needed

PASSWORD = "tiger-lily-pass"


class Cluster:
    def __init__(self, folder, settings):
        installed = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
        self.control = needed("pg_ctl", "postgresql", installed)
        self.folder, self.port, self.settings = folder, free_port(), settings
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self.url = f"postgresql://radlayer:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(folder, self.user)
        self.run("init", "-o", f"-U radlayer -A password --pwfile={folder}/password -E UTF8 --locale=C.UTF-8 -N")

    def run(self, *arguments):
        command = [self.control, "-s", "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("start", "-l", self.folder / "log", "-o", f"-h 127.0.0.1 -p {self.port} -k '' {self.settings}")

    def stop(self):
        self.run("stop", "-m", "fast")

    def empty(self):
        with psycopg.connect(self.url, autocommit=True) as connection:
            for (name,) in connection.execute("SELECT nspname FROM pg_namespace WHERE nspname ~ '^radlayer'"):
                connection.execute(f'DROP SCHEMA "{name}" CASCADE')


@contextmanager
def cluster(settings="-c fsync=off"):
    with tempfile.TemporaryDirectory() as folder:
        server = Cluster(Path(folder), settings)
        server.start()
        try:
            yield server
        finally:
            server.stop()
