"""What the hub runs at each sign-in, as the student: bring their notebooks, then JupyterLab."""

import os
import sys
from pathlib import Path

from helpers.workspace.commands import locate
from helpers.workspace.copies import first_chapter, update_copies
from helpers.workspace.lab import configure_lab, page_path

os.umask(0o077)
workspace, language = locate(Path.home() / "workspace", None)
update_copies(workspace, language)
os.environ.update(configure_lab(workspace, language))
os.environ["JUPYTERHUB_ROOT_DIR"] = str(workspace)
os.environ["JUPYTERHUB_DEFAULT_URL"] = "/" + page_path(first_chapter(language))
os.chdir(workspace)
os.execvp("jupyterhub-singleuser", ["jupyterhub-singleuser", *sys.argv[1:]])
