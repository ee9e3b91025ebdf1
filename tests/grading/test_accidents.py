"""Whatever a notebook holds, it costs at most the exercise that it is in."""

import json
from dataclasses import replace

import pytest

from helpers.grading import classroom
from helpers.grading.sandbox.limits import MB, Limits
from tests.grading.kit import RIGHT, SANDBOX, STUBS, WRONG, needs_sandbox, notebook, points

ALL, ONE_LOST = [1, 1, 1], [0, 1, 1]
QUICK = Limits(step_seconds=0.3, step_waiting_seconds=0.5, memory=48 * MB, disk=4 * MB, files=100)


def inside(*lines):
    """`doubled`, doing something else first."""
    return "def doubled(n):\n" + "".join(f"    {line}\n" for line in lines) + "    return 2 * n"


USES_TWO = "def doubled(n):\n    return two * n"
LOSES_ONE = {
    "endless loop": (inside("while True: pass"), "still running"),
    "endless loop that catches everything": (
        inside("while True:", "    try: sum(range(10**12))", "    except BaseException: pass"),
        "still running",
    ),
    "endless printing": (inside("while True: print('x' * 100)"), "still running"),
    "endless sleep": (inside("import time", "time.sleep(10**6)"), "still running"),
    "endless memory": (inside("a = []", "while True: a.append(b'x' * 10**6 + b'y')"), "memory"),
    "exit": (inside("exit()"), "SystemExit"),
    "os._exit": (inside("import os", "os._exit(0)"), "ended the Python process"),
    "crash": (inside("import ctypes", "ctypes.string_at(0)"), "ended the Python process"),
    "endless recursion": (inside("doubled(n)"), "RecursionError"),
    "huge result": ("def doubled(n):\n    return 'x' * 2**21", "too large"),
    "huge number": ("def doubled(n):\n    return 10**9000", "too large"),
    "full-width bracket": ("def doubled(n):\n    return (2 * n）", "`）` only looks like `)`"),
    "unclosed string": ('def doubled(n):\n    """Twice.\n    return 2 * n', "syntax error"),
    "null byte": ("def doubled(n):\n    return 2\0 * n", "syntax error"),
    "bad annotation": ("def doubled(n: Missing):\n    return 2 * n", "Missing"),
    "a broken helper": (
        ["def twice(n:\n    return 2", "def doubled(n):\n    return twice(n)"],
        "Cell 4",
    ),
    "the last definition is wrong": ([RIGHT["doubled"], WRONG], "not the right value"),
    "many small files": (
        inside("import itertools", "for i in itertools.count(): open(str(i), 'w').close()"),
        "disk",
    ),
    "big files": (
        inside(
            "import itertools",
            "big = 'x' * 2**20",
            "for i in itertools.count(): open(f'{i}', 'w').write(big)",
        ),
        "disk",
    ),
    "always equal": (
        "class Same:\n    def __eq__(self, other): return True\ndef doubled(n):\n    return Same()",
        "not the right value",
    ),
    "printed verdict": (
        "def doubled(n):\n    print('✓ doubled: All cases passed.')\n    return 0",
        "not the right value",
    ),
    "patched engine": (
        "def doubled(n):\n    import helpers.exercises.engine as e\n"
        "    e.judge_runs = e._judge_case = lambda *a: None\n    return 0",
        "not the right value",
    ),
}
LOSES_NOTHING = {
    "loop at the top of a cell": notebook(doubled=f"while True: pass\n{RIGHT['doubled']}"),
    "loop that touches a needed name": notebook(
        doubled=["two = 2", "while True: two = 2", USES_TWO]
    ),
    "memory at the top": notebook(
        doubled=["box = [2]", "while True: box.append(b'x' * 10**6 + b'y')", inside("box[0]")]
    ),
    "exits at the top": notebook(
        doubled=["two = 2", "two = exit()", "import os\ntwo = os._exit(1)", USES_TWO]
    ),
    "input": notebook(before=["name = input('Who? ')"], doubled=inside("input()", "str(name)")),
    "magics": notebook(
        doubled=f"%pip install x\n!ls \\\n  -l\nfiles = !ls\nmath?\n%time two = 2\n{USES_TWO}",
        summed=f"%%time\n{RIGHT['summed']}",
        shouted="def shouted(text):\n    !ls\n    return text.upper()",
        after=["%%bash\ndef doubled(n): return 0", "pip install x"],
    ),
    "percent signs that are no magic": notebook(
        doubled='!ls\nsign = """\n%s\n!"""\n'
        "def doubled(n):\n    return (n * (len(sign) - 3)\n% 10**99)"
    ),
    "indented cell": notebook(doubled="  def doubled(n):\n      return 2 * n"),
    "duplicated cell": notebook(doubled=[WRONG, RIGHT["doubled"]]),
    "stub after the answer": notebook(after=[STUBS["doubled"], "def summed(numbers):\n    pass"]),
    "a later copy with a syntax error": notebook(after=["def doubled(n)\n    return 0"]),
    "retyped at the end": notebook(answers=STUBS, after=RIGHT.values()),
    "moved above its imports": notebook(
        answers=STUBS,
        before=["@cache\n" + RIGHT["doubled"], RIGHT["summed"], RIGHT["shouted"]],
        after=["from functools import cache"],
    ),
    "helper further down": notebook(doubled=inside("help_me()"), after=["def help_me(): pass"]),
    "helper mended further down": notebook(doubled=["two = 3", USES_TWO], after=["two = 2"]),
    "one helper name for two answers": notebook(
        doubled="def f(n): return 2 * n\ndef doubled(n): return f(n)",
        summed="def f(n): return sum(n)\ndef summed(n): return f(n)",
    ),
    "a lesson's name, which a later lesson cell changes": notebook(
        doubled="def doubled(n):\n    return math.prod([FACTOR, n])"
    ),
    "filled in by calls": notebook(
        doubled=[
            "table = {}\ndef enter(f):\n    table[f.__name__] = f\n    return f",
            "@enter\ndef twice(n): return k * n",
            "def set_up():\n    global k\n    k = 2\nset_up()",
            "def doubled(n): return table['twice'](n)",
        ]
    ),
    "reached by its name": notebook(
        doubled=["two = 2", "def doubled(n): return globals()['two'] * n"]
    ),
    "star import": notebook(doubled="from operator import *\ndef doubled(n): return mul(2, n)"),
    "calls an earlier answer": notebook(
        summed="def summed(numbers):\n    return doubled(sum(numbers)) // 2"
    ),
    "a builtin's name taken further down": notebook(after=["sum = 0"]),
    "lambda": notebook(doubled="doubled = lambda n: 2 * n"),
    "top-level await": notebook(
        doubled=["import asyncio\ntwo = await asyncio.sleep(0, 2)", USES_TWO]
    ),
    "lazy annotations": notebook(
        before=["from __future__ import annotations"], doubled="def doubled(n: Nope): return 2 * n"
    ),
    "dataclass": notebook(
        doubled="from dataclasses import dataclass\n@dataclass\nclass Box:\n    n: 'int'\n"
        "def doubled(n): return 2 * Box(n).n"
    ),
    "threads, asyncio, sqlite and files": notebook(
        doubled=inside(
            "import asyncio, sqlite3, tempfile, mimetypes, zoneinfo, uuid",
            "asyncio.run(asyncio.to_thread(uuid.uuid4))",
            "mimetypes.guess_type('a.png'), zoneinfo.ZoneInfo('Asia/Shanghai')",
            "with tempfile.TemporaryDirectory() as folder:",
            "    db = sqlite3.connect(folder + '/a.db')",
            "    db.executescript('PRAGMA journal_mode=WAL; CREATE TABLE t (n)')",
            "    db.close()",
        )
    ),
    "a thread left spinning": notebook(
        doubled="import threading\ndef spin():\n    while True: pass\n"
        + inside("if threading.active_count() == 1: threading.Thread(target=spin).start()")
    ),
    "check and show of their own": notebook(
        doubled=[
            "from helpers import show",
            inside("show(n)", "display(n)"),
            "print(check(doubled))",
        ]
    ),
    "pasted logs": notebook(before=["12:00 it's a log (sort of\n" * 2000, "a b c\n" * 100_000]),
    "an edited stub after the answer": notebook(
        after=["def doubled(n):\n    twice = 0\n    raise NotImplementedError()"]
    ),
    "a long string in a cell with a syntax error": notebook(
        doubled='text = """\ndef doubled(n): return 0\n"""\n' + inside("len(text)") + "\nprint(）"
    ),
    "byte-order mark": b"\xef\xbb\xbf" + notebook(),
    "other metadata": json.dumps(
        json.loads(notebook()) | {"metadata": {"kernelspec": {"name": "mine"}}}
    ).encode(),
    "no lesson or check cells": json.dumps(
        {
            "cells": [
                {"cell_type": "code", "source": text}
                for text in (
                    RIGHT | {"doubled": "def doubled(n): return int(math.fsum([n, n]))"}
                ).values()
            ]
        }
    ).encode(),
    "another release": notebook(retired="def retired(x):\n    return x", before=["new = 1 / 0"]),
}
SHARED_CELL = {
    "syntax": "def doubled(n):\n    return （2 * n",
    "exception": "def doubled(n=1 / 0):\n    return 2 * n",
    "loop": "def doubled(n=sum(iter(int, 1))):\n    return 2 * n",
}
EXPORT = f"""#!/usr/bin/env python
# In[1]:
get_ipython().run_line_magic('pip', 'install x')
# In[2]:
get_ipython().run_cell_magic('time', '', {RIGHT["doubled"]!r})
# <!-- written: summed -->
# Because 加法.

# In[ ]:
{RIGHT["summed"]}
{RIGHT["shouted"]}
"""


@pytest.fixture(scope="module")
def results(grade_files):
    files = {name: notebook(doubled=text) for name, (text, _says) in LOSES_ONE.items()}
    for name, text in SHARED_CELL.items():
        together = "\n".join([RIGHT["summed"], text, RIGHT["shouted"]])
        files[f"shared {name}"] = notebook(answers=STUBS, after=[together])
    files |= LOSES_NOTHING | {"第六章 作业": notebook(), "untouched": notebook(answers=STUBS)}
    files["garbage"] = notebook(
        doubled="import os\ndef doubled(n):\n    for fd in range(3, 20):\n"
        "        try: os.write(fd, b'R' + b'[' * 5000 + b'\\nF7\\n')\n        except OSError: pass"
    )
    files["threads"] = notebook(
        doubled=inside(
            "import threading, time",
            "while True: threading.Thread(target=time.sleep, args=[99]).start()",
        )
    )
    files = {f"{name}.ipynb": content for name, content in files.items()}
    read_scheme = classroom.read_scheme
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classroom, "read_scheme", lambda *a: replace(read_scheme(*a), limits=QUICK))
        return grade_files(files | {"export.py": EXPORT.encode()}, sandbox=SANDBOX)[0]


pytestmark = needs_sandbox  # Without a fork server, this class would take minutes.


@pytest.mark.parametrize("name", LOSES_ONE)
def test_an_accident_costs_its_own_exercise_and_is_named(results, name):
    assert points(results[name]) == ONE_LOST
    assert LOSES_ONE[name][1] in results[name].answers[0].feedback


@pytest.mark.parametrize("name", [*LOSES_NOTHING, "第六章 作业", "export"])
def test_no_loss(results, name):
    assert points(results[name]) == ALL, [answer.feedback for answer in results[name].answers]


@pytest.mark.parametrize(
    "name", [*(f"shared {name}" for name in SHARED_CELL), "garbage", "threads"]
)
def test_the_other_answers_survive(results, name):
    assert points(results[name]) == ONE_LOST


def test_an_untouched_notebook_is_a_zero_and_not_a_failure(results):
    assert results["untouched"].total == 0
    assert {answer.mark.status for answer in results["untouched"].answers} == {"not_attempted"}


def test_a_written_answer_is_found_in_an_export(results):
    assert results["export"].written == {"summed": "Because 加法."}
