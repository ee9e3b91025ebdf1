"""Which real provider, if any, the learner's .env chooses."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
from dotenv import dotenv_values

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.paths import course_root, workspace_root

SWITCH = "MSGCOURSE_PROVIDER"

# Each provider has a key, a URL and a model of its own in .env (DEEPSEEK_API_KEY and so on),
# so that changing the switch can never send one provider's key to another.
BASE_URLS = {
    "openai": "https://api.openai.com/v1",
    "deepseek": "https://api.deepseek.com",
    "qwen": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "zhipu": "https://open.bigmodel.cn/api/paas/v4",
    "kimi": "https://api.moonshot.cn/v1",
    "ollama": "http://localhost:11434/v1",
    "custom": "",
}
_KEY_OPTIONAL = ("ollama", "custom")


@dataclass(frozen=True)
class Choice:
    provider: str
    model: str
    base_url: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return httpx2.URL(self.base_url).netloc.decode()

    def setting(self, suffix: str) -> str:
        return f"{self.provider.upper()}_{suffix}"


@dataclass(frozen=True)
class EnvFile:
    path: Path
    values: dict[str, str] = field(repr=False)


def env_folders(start: Path | None = None) -> list[Path]:
    """Where .env may lie, nearest first: from the notebook up to its workspace, then the course."""
    here, workspace = start or Path.cwd(), start or workspace_root()
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(workspace)]
    if (
        workspace.name == "workspace"
    ):  # An installed course has no clone, only this folder's parent.
        folders.append(workspace.parent)
    return list(dict.fromkeys([*folders, course_root()]))


def find_env_file(start: Path | None = None) -> EnvFile | None:
    """The nearest .env that holds the switch. Any other belongs to some other project."""
    for folder in env_folders(start):
        path = folder / ".env"
        if not os.access(path, os.R_OK) or not path.is_file():
            continue
        try:
            values = dotenv_values(path, encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise CourseError(
                _("{path} is not UTF-8 text. Save it again as UTF-8.", path=path)
            ) from None
        if SWITCH in values:
            return EnvFile(path, {name: (value or "").strip() for name, value in values.items()})
    return None


def chosen_provider(env: EnvFile | None) -> Choice | None:
    """None means the offline model. No message quotes a value: any of them may be a key."""
    provider = env.values[SWITCH].lower() if env else ""
    if env is None or provider in ("", "offline"):
        return None
    if provider not in BASE_URLS:
        names = ", ".join(["offline", *BASE_URLS])
        raise CourseError(
            _("In {path}, set {name} to one of: {names}.", path=env.path, name=SWITCH, names=names)
        )

    def read(suffix: str, default: str = "", required: bool = True) -> tuple[str, str]:
        name = f"{provider.upper()}_{suffix}"
        value = env.values.get(name) or default
        if required and not value:
            raise CourseError(
                _(
                    "{path} chooses {provider} but gives no {name}. Fill in that line, or set "
                    "MSGCOURSE_PROVIDER=offline.",
                    path=env.path,
                    provider=provider,
                    name=name,
                )
            )
        return name, value

    url_name, url = read("BASE_URL", BASE_URLS[provider])
    key_name, key = read("API_KEY", required=provider not in _KEY_OPTIONAL)
    model_name, model = read("MODEL")
    if not _is_plain_url(url):
        problem = _(
            "{name} must look like https://host/v1, with no password and no `?`.", name=url_name
        )
    elif not all("!" <= character <= "~" for character in key):
        problem = _(
            "{name} holds a space or a character that no key has. Paste it again.", name=key_name
        )
    elif model.startswith("sk-"):
        problem = _("{name} holds a key. It should hold a model's name.", name=model_name)
    else:
        return Choice(provider, model, url.rstrip("/").removesuffix("/chat/completions"), key)
    raise CourseError(f"{env.path}: {problem}")


def _is_plain_url(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and not (url.userinfo or url.query)
