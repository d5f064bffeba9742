import sys

import pytest
from release import DIST, run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder of programs of a new environment, with the release's wheels and nothing else."""
    folder = tmp_path_factory.mktemp("wheels")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    run(*pip, "install", "--no-index", "--disable-pip-version-check", *DIST.glob("*.whl"))
    return folder / "bin"


@pytest.fixture(scope="session")
def call(installed):
    """Calls a server's tool with the command from the wheel, and gives the text of the result."""

    def call(server, *words):
        return run(installed / "mcpline", "call", *words, "--", *server).splitlines()[0]

    return call
