"""`start` as a process, with no browser."""

import json
import socket
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from tests.browser.lab import started


def get(address, path, token=True):
    parts = urlsplit(address)
    url = f"http://{parts.netloc}/{path}?{parts.query if token else ''}"
    with build_opener(ProxyHandler({})).open(url) as response:
        return json.load(response)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A user whose port is busy, whose own Jupyter has no token, and whose kernel is another."""
    home = tmp_path_factory.mktemp("home")
    files = {
        "config/jupyter_server_config.json": {"IdentityProvider": {"token": ""}},
        "data/kernels/python3/kernel.json": {"argv": ["other"], "display_name": "Other"},
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(content), encoding="utf-8")
    env = {"JUPYTER_CONFIG_DIR": str(home / "config"), "JUPYTER_DATA_DIR": str(home / "data")}
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        with started("my 课程", "--lang", "zh", "--port", port, env=env, cwd=home) as address:
            yield home, address, env, int(port)


def test_it_takes_a_free_port_on_loopback_and_asks_for_the_token(awkward):
    _home, address, _env, busy = awkward
    port = urlsplit(address).port
    assert port != busy
    listening = [
        connection.laddr.ip
        for child in psutil.Process().children(recursive=True)
        for connection in child.net_connections()
        if connection.status == "LISTEN" and connection.laddr.port == port
    ]
    assert listening == ["127.0.0.1"]
    with pytest.raises(HTTPError, match="403"):
        get(address, "api/contents", token=False)


def test_it_opens_the_first_chapter_in_the_chosen_language(awkward):
    home, address, _env, _busy = awkward
    assert urlsplit(address).path == "/lab/tree/zh/00_start.ipynb"
    plugin = get(address, "lab/api/settings/@jupyterlab/translation-extension:plugin")
    assert plugin["settings"]["locale"] == "zh_CN"
    assert [path.name for path in (home / "config").iterdir()] == ["jupyter_server_config.json"]


def test_the_only_kernel_is_this_environment_s(awkward):
    [kernel] = get(awkward[1], "api/kernelspecs")["kernelspecs"].values()
    assert kernel["spec"]["argv"][0] == sys.executable


def test_a_second_start_points_to_the_first(awkward):
    home, address, env, _busy = awkward
    with started(home / "my 课程", "--lang", "zh", env=env) as again:
        assert again == address
    assert get(address, "api/status")["kernels"] == 0
