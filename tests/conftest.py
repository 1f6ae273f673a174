"""Every test runs with fake AWS credentials, its own home, and no way to a real service."""

import gc
import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from canary.cli import main
from canary.common.store.folder import FolderStore
from tests.support import offline, savings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

for name in list(os.environ):
    if name.startswith(("AWS_", "CANARY_", "HEDGING_")):
        del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    COLUMNS="100",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

gc.set_threshold(200_000)  # as the command and the functions do


def pytest_collection_finish():
    gc.freeze()  # the modules and the collected tests stay to the end


@pytest.fixture(scope="session", autouse=True)
def _savings():
    with pytest.MonkeyPatch.context() as patch:
        savings.skip_waiting_for_the_disk(patch)
        savings.keep_the_index_open(patch)
        savings.build_each_command_once(patch)
        savings.load_each_aws_model_once(patch)
        savings.work_out_aws_names_once(patch)
        savings.make_each_aws_method_once(patch)
        yield


@pytest.fixture(scope="session", autouse=True)
def refused_hosts(request):
    refused = []
    # The smoke tests, which run by themselves, install packages from a registry.
    installs = all(item.path.name.startswith("smoke_") for item in request.session.items)
    with (
        pytest.MonkeyPatch.context() as patch,
        nullcontext() if installs else offline.dead_end_proxy(patch, refused),
    ):
        offline.refuse_other_hosts(patch, refused)
        yield refused


@pytest.fixture(autouse=True)
def _stays_on_this_machine(refused_hosts):
    """The product turns a failed connection into a state, so refusing it is not enough."""
    yield
    tried, refused_hosts[:] = refused_hosts[:], []
    assert not tried, "the test tried to reach another host"


@pytest.fixture(autouse=True)
def _leaves_the_process_as_it_was(tmp_path_factory):
    """A command may set a variable, or import a user's decider from the folder that it runs in."""
    environment, path, modules = dict(os.environ), list(sys.path), set(sys.modules)
    yield
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update({k: v for k, v in environment.items() if os.environ.get(k) != v})
    sys.path[:] = path
    scratch = str(tmp_path_factory.getbasetemp())
    for name in sys.modules.keys() - modules:
        if str(getattr(sys.modules[name], "__dict__", {}).get("__file__")).startswith(scratch):
            del sys.modules[name]
    assert gc.isenabled(), "the test left the collector off"


@pytest.fixture(autouse=True)
def home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def store(home_folder):
    """The store that the `canary` fixture's commands use."""
    return FolderStore(home_folder)


@pytest.fixture
def aws_store():
    from moto import mock_aws

    from tests.support.aws import create_store

    with mock_aws():
        yield create_store()


@pytest.fixture(params=["store", "aws_store"])
def either_store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public sample files are not beside this checkout")
    return SHARED_DATA


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def canary(capsys):
    """Runs the command in this process: `canary("edge", "--json").json`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code, *capsys.readouterr())
        assert "Error: Unexpected" not in outcome.err, outcome.err
        return outcome

    return run
