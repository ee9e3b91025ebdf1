"""What the launcher says. The translation catalog is not installed yet, so it says it twice."""

import sys

MESSAGES = {
    "installing": (
        "Setting up the course in {folder}. The first time takes a few minutes.",
        "正在 {folder} 中安装课程。第一次需要几分钟。",
    ),
    "waiting": (
        "Another window is setting up the course. Waiting for it.",
        "另一个窗口正在安装课程，等待它完成。",
    ),
    "interrupted": (
        "Set-up was stopped. Run the same command to finish it.",
        "安装已中断。再次运行同一条命令即可完成安装。",
    ),
    "system_error": (
        "Cannot set up the course: {cause}. It needs a folder of your own, with 2 GB free.",
        "无法安装课程：{cause}。课程需要放在你有写权限的文件夹里，并有 2 GB 可用空间。",
    ),
    "foreign_folder": (
        "{folder} is not a Python environment. Move it away and try again.",
        "{folder} 不是 Python 虚拟环境。请把它移走后重试。",
    ),
    "no_pip": (
        "This Python cannot put pip in an environment. On Debian or Ubuntu, run"
        " `sudo apt install python{version}-venv` and try again.",
        "这个 Python 无法在虚拟环境中安装 pip。在 Debian 或 Ubuntu 上，请运行"
        " `sudo apt install python{version}-venv` 后重试。",
    ),
    "wheels_fall_short": (
        "wheels/ lacks a package for Python {version} on this system. Trying the package index.",
        "wheels/ 中缺少适用于本系统 Python {version} 的软件包，改从软件包索引安装。",
    ),
    "failed": (
        "Set-up failed, for the reason above. Check your connection and free disk space, then run"
        " the same command again. Mirrors: docs/troubleshooting.md. Full log: {log}",
        "安装失败，原因见上。请检查网络和磁盘空间，然后再次运行同一条命令。"
        "镜像源的设置见 docs/troubleshooting.md。完整日志：{log}",
    ),
}


def message(name: str, **values: object) -> str:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return "\n".join(text.format(version=version, **values) for text in MESSAGES[name])


def say(name: str, **values: object) -> None:
    print(message(name, **values), file=sys.stderr, flush=True)
