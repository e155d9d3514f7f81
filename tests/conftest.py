import os

import pytest
from support.games import Game
from support.models import ModelServer
from support.projects import Project

# The tests of pages import it before they name it as a plugin.
pytest.register_assert_rewrite("support.browsing")


def pytest_configure(config):
    # Without it, every command that a test starts would compile the whole package again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    config.addinivalue_line("markers", "outside: needs a checkout of another project, so CI may skip it")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("outside"):
        report.outcome, report.longrepr = "failed", f"CI may not skip this test. {report.longrepr[-1]}"
    return report


@pytest.fixture
def project(tmp_path):
    """A space in the path, as many users have."""
    return Project(tmp_path / "my game")


@pytest.fixture
def game(project):
    return Game(project)


@pytest.fixture
def server(tmp_path):
    (tmp_path / "home").mkdir()
    found = ModelServer(tmp_path / "home")
    yield found
    found.stop()
