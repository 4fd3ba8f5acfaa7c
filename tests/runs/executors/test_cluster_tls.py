"""The manual's own recipe for a cluster with TLS, on loopback."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytest.importorskip("distributed")
pytestmark = pytest.mark.sweep

PAGE = (Path(__file__).parents[3] / "docs/cluster.md").read_text()
BLOCKS = [block.replace("\\\n", " ") for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)]
TRAIN = ["train", "iris", "--target", "species", "--model", "tree", "--json"]


def user_at(home):
    return {k: v for k, v in os.environ.items() if k != "XDG_CONFIG_HOME"} | {"HOME": str(home)}


def user_with_certificate(home):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    home.mkdir()
    [recipe] = [block for block in BLOCKS if "openssl" in block]
    subprocess.run(["bash", "-ec", recipe], env=user_at(home), check=True, capture_output=True)
    return user_at(home)


def foldwise(environment, *words):
    command = [sys.executable, "-m", "foldwise", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture
def secured(tmp_path):
    """Yield the owner's environment and the address of a scheduler with one worker."""
    owner = user_with_certificate(tmp_path / "owner")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    recipe = next(block for block in BLOCKS if block.startswith("dask scheduler --host tls://127."))
    lines = [line for line in recipe.replace("8786", port).splitlines() if line.startswith("dask")]
    commands = [[sys.executable, "-m", *shlex.split(line.rstrip("& "))] for line in lines]
    started = [psutil.Popen(each, env=owner, stderr=subprocess.DEVNULL) for each in commands]
    address = f"tls://127.0.0.1:{port}"
    wait = f"import distributed; distributed.Client({address!r}, timeout=120).wait_for_workers(1)"
    try:
        subprocess.run([sys.executable, "-c", wait], env=owner, check=True, timeout=200)
        yield owner, address
    finally:
        for process in [child for each in started for child in (*each.children(True), each)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for each in started:
            each.wait()


def test_only_the_holder_of_the_key_can_use_the_cluster(secured, tmp_path):
    owner, address = secured
    local = json.loads(foldwise(owner, *TRAIN).stdout)
    started = json.loads(foldwise(owner, *TRAIN, "--cluster", address, "--detach").stdout)
    remote = json.loads(foldwise(owner, "show", started["run"], "--follow", "--json").stdout)
    assert (remote["status"], remote["cv"]) == ("done", local["cv"])

    keyless, other = user_at(tmp_path), user_with_certificate(tmp_path / "other")
    plain = address.replace("tls", "tcp")
    for user, to in [(keyless, address), (keyless, plain), (other, address), (owner, plain)]:
        refused = foldwise(user, *TRAIN, "--cluster", to)
        assert refused.returncode == 2, refused.stderr
        assert f"Cannot reach a Dask scheduler at {to}" in refused.stderr


def test_the_manual_shows_no_open_scheduler_or_worker():
    starts = re.findall(r"dask (?:scheduler|worker) .*", "".join(BLOCKS))
    assert len(starts) == 6
    assert all("tls://" in line and "--dashboard-address 127.0.0.1" in line for line in starts)
