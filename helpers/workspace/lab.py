"""JupyterLab for one workspace: loopback only, token on, offline, and with settings of its own."""

import json
import os
import secrets
import sys
import sysconfig
import time
import webbrowser
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import zmq
from filelock import FileLock, Timeout

from helpers.base.errors import CourseError
from helpers.base.files import write_whole
from helpers.base.language import _
from helpers.base.paths import STATE_FOLDER

LOCALES = {"en": "en", "zh": "zh_CN"}
SECONDS_TO_START = 120

# Defaults: a learner can change them in the Settings menu.
INTERFACE = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension:plugin": {
        "autosaveInterval": 20,
        "defaultViewers": {"markdown": "Markdown Preview"},
    },
}
SERVER = {
    "ServerApp": {"jpserver_extensions": {"jupyter_lsp": False, "jupyterlab_jupytext": False}},
    # Otherwise anyone with an account on this machine could read a kernel's outputs.
    "MappingKernelManager": {"transport_encryption": "auto" if zmq.has("curve") else "disabled"},
    "LabApp": {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",  # The default one queries a package index.
    },
}
PAGE = {"disabledExtensions": {"jupyterlab-jupytext": True}, "buildCheck": False}


def configure_lab(workspace: Path, language: str) -> dict[str, str]:
    """Write this workspace's Jupyter settings, and return the variables that select them."""
    folder = workspace / STATE_FOLDER / "jupyter"
    files = {
        "jupyter_server_config.json": SERVER,
        "labconfig/default_setting_overrides.json": INTERFACE,
        "labconfig/page_config.json": PAGE,
        "settings/@jupyterlab/translation-extension/plugin.jupyterlab-settings": {
            "locale": LOCALES[language]
        },
    }
    for name, content in files.items():
        write_whole(folder / name, json.dumps(content, indent=1).encode())
    return {
        "JUPYTER_CONFIG_DIR": str(folder),
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / "layouts"),
        "JUPYTER_PREFER_ENV_PATH": "1",
        # So that `msgcourse` and `pip` in a JupyterLab terminal are this environment's.
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }


def page_path(notebook: Path) -> str:
    return f"lab/tree/{quote(notebook.as_posix())}"


def run_lab(workspace: Path, notebook: Path, language: str, port: int, browser: bool) -> None:
    """Serve the workspace until Ctrl-C, or point to the server that already does."""
    os.environ.update(configure_lab(workspace, language))
    lock = FileLock(workspace / STATE_FOLDER / "server.lock")
    server = acquire_or_find(lock, workspace)
    if server:
        print(_("JupyterLab is already running for this workspace."))
        print_address(server, notebook)
        if browser:
            # The browser is signed in already, and other users can read a command line.
            webbrowser.open(server["url"] + page_path(notebook))
        return

    def announce(server: Mapping[str, Any]) -> None:
        print_address(server, notebook)
        print(_("Keep this window open while you work. Ctrl-C stops JupyterLab."), flush=True)

    try:
        serve(workspace, notebook, port, browser, announce)
    finally:
        lock.release()
    print(_("JupyterLab has stopped. Your saved work is in {folder}", folder=workspace))


def acquire_or_find(lock: Any, workspace: Path) -> Mapping[str, Any] | None:
    """Take the lock, or describe the server that holds it, which may still be starting."""
    from jupyter_server.serverapp import list_running_servers

    deadline = time.monotonic() + SECONDS_TO_START
    while time.monotonic() < deadline:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            for server in list_running_servers():
                if Path(server["root_dir"]) == workspace:
                    return dict(server)
        else:
            return None
    raise CourseError(
        _("Another `start` is using {folder} but does not answer. Close it.", folder=workspace)
    )


def print_address(server: Mapping[str, Any], notebook: Path) -> None:
    print(_("Open the course in your browser:"))
    print(f"\n    {server['url']}{page_path(notebook)}?token={server['token']}\n")
    print(_("In VS Code, pick this interpreter as the kernel: {path}", path=sys.executable))


def serve(
    workspace: Path,
    notebook: Path,
    port: int,
    browser: bool,
    announce: Callable[[Mapping[str, Any]], None],
) -> None:
    from jupyterlab.labapp import LabApp  # It reads configure_lab's variables on import.

    # Command-line form, because that outranks any machine-wide Jupyter configuration.
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.port_retries": 50,
        "ServerApp.root_dir": workspace,
        "ServerApp.allow_root": True,
        "ServerApp.answer_yes": True,
        "ServerApp.log_level": "ERROR",
        "ServerApp.open_browser": browser,
        "IdentityProvider.token": "t" + secrets.token_hex(24),
        "LabApp.log_level": "ERROR",
        "LabApp.default_url": "/" + page_path(notebook),
    }
    server = LabApp.initialize_server([f"--{name}={value}" for name, value in options.items()])
    # With no folder to search, the only kernel is the running interpreter's own.
    server.kernel_spec_manager.kernel_dirs = []
    server.io_loop.add_callback(lambda: announce(server.server_info()))
    server.start()
