"""JupyterHub for one class on one Linux machine. `hub/install` copies this to private/."""

import os
from pathlib import Path

c = get_config()  # noqa: F821

HUB = Path(__file__).resolve().parents[1]
LANGUAGE = os.environ.get("MSGCOURSE_LANG", "en")
MEGABYTES_PER_PROCESS = 2048
TASKS_PER_STUDENT = 1024  # processes and threads together

# Passwords leave this machine only over HTTPS: with no certificate, the hub stays on loopback.
certificate, key = HUB / "private/fullchain.pem", HUB / "private/privkey.pem"
if certificate.exists():
    c.JupyterHub.bind_url = "https://:443"
    c.JupyterHub.ssl_cert, c.JupyterHub.ssl_key = str(certificate), str(key)
else:
    c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.ConfigurableHTTPProxy.command = [str(HUB / "proxy/node_modules/.bin/configurable-http-proxy")]

# The system's own passwords, and only for the accounts that add-students made.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {os.environ.get("COURSE_GROUP", "course-students")}

c.Spawner.cmd = [
    "prlimit",
    f"--data={MEGABYTES_PER_PROCESS * 2**20}",
    f"--nproc={TASKS_PER_STUDENT}",
    str(HUB / "env/bin/python"),
    str(HUB / "student_server.py"),
]
c.Spawner.env_keep = []  # Nothing of the teacher's environment, so no key.
c.Spawner.environment = {
    "LANG": "C.UTF-8",
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "MSGCOURSE_LANG": LANGUAGE,
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would reserve memory for every core.
}
c.Spawner.args = [
    # Students share a machine, and could otherwise listen to each other's kernels.
    "--MappingKernelManager.transport_encryption=required",
    "--MappingKernelManager.cull_idle_timeout=3600",  # Only where the tab was closed.
]
# A whole class signs in within the same minute.
c.Spawner.start_timeout = c.Spawner.http_timeout = 300
