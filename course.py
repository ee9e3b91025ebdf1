# -*- coding: utf-8 -*-  # noqa: UP009
"""Start here: `python course.py`. It sets up .venv on first use, then runs `msgcourse`.

Any Python, even 2.7, must be able to read this file, to say that it is too old.
The rest is in helpers/workspace/launcher/, and needs only the standard library.
"""

import sys

TOO_OLD = """This course needs Python 3.11 or newer, and this is Python {0}.{1}.
Try `python3 course.py` (on Windows, `py -3 course.py`), or install one from python.org.
本课程需要 Python 3.11 或更高版本，当前是 Python {0}.{1}。
请试试 `python3 course.py`（Windows 上用 `py -3 course.py`），或从 python.org 安装新版本。"""

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.stderr.write(TOO_OLD.format(*sys.version_info) + "\n")
        sys.exit(2)

    from pathlib import Path

    root = Path(__file__).resolve().parent
    sys.path.insert(0, str(root))
    from helpers.workspace.launcher.main import launch

    sys.exit(launch(root, sys.argv[1:]))
