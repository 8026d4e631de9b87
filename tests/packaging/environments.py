"""New Python environments, as readers have them, and notebooks run in those."""

import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import distributions

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from tests.lab.session import away_from_the_checkout

# Let Python compile and keep what it imports, which is far less than what pip would compile.
QUICK = {"PIP_COMPILE": "false", "PYTHONDONTWRITEBYTECODE": "", "PIP_DISABLE_PIP_VERSION_CHECK": "true"}


class Environment:
    def __init__(self, folder):
        self.folder = folder
        self.python = str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
        self.variables = away_from_the_checkout() | QUICK | {"IPYTHONDIR": str(folder / "ipython")}

    @classmethod
    def new(cls, folder, with_pip=True):
        venv.create(folder, with_pip=with_pip, symlinks=os.name != "nt")
        return cls(folder)

    def copy(self, folder):
        """pip and Python replace a file, and never write into it, so the two can share their files."""
        shutil.copytree(self.folder, folder, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
        return Environment(folder)

    def run(self, *arguments, folder=None, python=None):
        command = [python or self.python, *map(str, arguments)]
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
        done = subprocess.run(command, cwd=folder or self.folder, env=self.variables, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *arguments):
        """Set the scene with our own pip, which is newer and quicker. The routes under test use the reader's."""
        self.run("-m", "pip", "--python", self.python, "install", "--quiet", *arguments, python=sys.executable)

    def versions(self):
        found = distributions(path=[str(folder) for folder in self.folder.glob("[Ll]ib/**/site-packages")])
        return {package.name.lower().replace("_", "-"): package.version for package in found}

    def execute(self, file, *more_cells):
        """Run the notebook in its own folder, and then these cells. A cell that fails raises an error."""
        notebook = nbformat.read(file, 4)
        notebook.cells += map(nbformat.v4.new_code_cell, more_cells)
        kernel = AsyncKernelManager(kernel_name="python3")
        kernel.kernel_spec.argv[0] = self.python
        client = NotebookClient(notebook, km=kernel, timeout=900, startup_timeout=300)
        return client.execute(cwd=str(file.parent), env=self.variables, cleanup_kc=True)
