"""From a model's name to a GGUF file on disk, downloading and converting only once."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tactful.embedded.convert import convert
from tactful.embedded.files import build_once, downloads_for, fingerprint
from tactful.errors import TactfulError

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<choice>.+))?", re.ASCII)


def model_file(name: str, models_dir: Path) -> Path:
    """The GGUF file for `name`. Of a split model, the first part."""
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if path.is_file():
        return path.absolute()
    if name and path.is_dir():
        return _converted_folder(path.resolve(), models_dir)
    hub_name = _HUB_NAME.fullmatch(name)
    if hub_name is None or hub_name["repository"].endswith(".gguf"):
        raise TactfulError(
            f"There is no model file or folder {name!r}. "
            "A model on Hugging Face is named like owner/name."
        )
    target = models_dir / quote(name.replace("/", "--"), safe="")
    build_once(target, partial(_fetch, hub_name, downloads_for(target)))
    files = sorted(target.glob("*.gguf"))
    if not files:
        raise TactfulError(f"The model is missing from {target}. Delete that folder to refetch it.")
    return files[0]


def _fetch(hub_name: re.Match[str], downloads: Path, target: Path) -> None:
    # The hub's library is slow to load, and only a first start needs it.
    from tactful.embedded.hub import fetch_model

    fetch_model(hub_name["repository"], hub_name["choice"], downloads, target)


def _converted_folder(folder: Path, models_dir: Path) -> Path:
    sources = sorted(file for file in folder.iterdir() if file.is_file())
    version = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in sources]
    target = models_dir / f"folder-{fingerprint(version)}.gguf"
    return build_once(target, partial(convert, folder, label=folder.name))
