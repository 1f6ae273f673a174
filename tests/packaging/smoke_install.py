"""Canary installed outside the checkout, as a user would. `make wheel` runs this file."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

ROOT = Path(__file__).resolve().parents[2]
UV = str(Path(sys.executable).with_name("uv"))


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--quiet", "--wheel", "--out-dir", folder, cwd=ROOT)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, tmp_path_factory):
    """The git URL installs the last commit, not the working tree."""
    if request.param == "git" and not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    folder = tmp_path_factory.mktemp(request.param)
    source = (
        request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    )
    run(UV, "venv", "--quiet", "--python", sys.executable, "env", cwd=folder)
    run(UV, "pip", "install", "--quiet", "--python", "env/bin/python", source, cwd=folder)
    return folder / "env" / "bin" / "canary"


def test_the_wheel_holds_every_file_of_the_package_and_its_licence(wheel):
    package = ROOT / "layers" / "core"
    files = (path for path in (package / "canary").rglob("*") if path.is_file())
    expected = {path.relative_to(package).as_posix() for path in files if path.suffix != ".pyc"}
    names = set(zipfile.ZipFile(wheel).namelist())

    assert expected <= names
    assert any(name.endswith("dist-info/licenses/LICENSE") for name in names)


def test_the_demo_runs_and_its_store_is_served(program, tmp_path):
    printed = run(program, "demo", "--keep", "sample", cwd=tmp_path)
    assert "SAMPLE DATA" in printed
    assert "State: current" in printed

    env = os.environ | {
        "CANARY_HOME": str(tmp_path / "sample"),
        "CANARY_API_TOKEN": "a-token-that-is-long-enough",
    }
    command = [program, "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            page = urlopen(url).read().decode()
            script = urlopen(url + "/" + re.search(r"assets/\S+[.]js", page)[0])
            review = urlopen(
                Request(
                    f"{url}/api/edge",
                    headers={"Authorization": "Bearer a-token-that-is-long-enough"},
                )
            )
            assert "javascript" in script.headers["Content-Type"]
            assert json.load(review)["state"] == "current"
        finally:
            server.terminate()
