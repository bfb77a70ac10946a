"""Fetching a model from the Hugging Face hub."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import HfApi, constants, errors, hf_hub_url
from huggingface_hub.utils.tqdm import tqdm

from tactful.embedded.checkpoint import WEIGHTS, read_config
from tactful.embedded.convert import convert
from tactful.embedded.files import require_space
from tactful.embedded.progress import byte_bar
from tactful.errors import TactfulError

# Best first. Q4_0 leads because llama.cpp repacks it for speed on a CPU.
_QUANTISATIONS = ("Q4_0", "Q4_K_M", "Q4_K_S", "IQ4_NL", "IQ4_XS", "Q5_K_M", "Q6_K", "Q8_0")
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
# Sixteen-bit weights shrink to less than this share.
_CONVERTED_SHARE = 0.35


class Repository:
    """A hub repository, pinned to the commit that was current when it was looked up."""

    def __init__(self, name: str) -> None:
        self._hub = HfApi()
        info = self._hub.model_info(name, timeout=30)
        self._commit = info.sha
        self.name = name
        self.files = [file.rfilename for file in info.siblings or []]

    def download(self, files: list[str], folder: Path, *, room_to_spare: float = 0) -> None:
        """Fetch `files`, if the disk has room for them and that share of their size again."""
        sizes = {file: self._size(file) for file in files}
        total = sum(sizes.values())
        folder.mkdir(exist_ok=True)
        require_space(folder, round(total * (1 + room_to_spare)))
        with byte_bar(f"Downloading {self.name}", total) as show:
            done = 0
            for file, size in sizes.items():
                self.download_file(file, folder, _tqdm_class(show, done))
                # A file that is copied from the hub's own cache reports no progress.
                done += size
                show(done)

    def download_file(self, file: str, folder: Path, bar: type[tqdm] | None = None) -> None:
        self._hub.hf_hub_download(
            self.name,
            file,
            revision=self._commit,
            local_dir=folder,
            tqdm_class=bar or _tqdm_class(lambda _: None, 0),
        )

    def _size(self, file: str) -> int:
        # Asked file by file, because mirrors leave sizes out of the listing.
        url = hf_hub_url(self.name, file, revision=self._commit)
        return self._hub.get_hf_file_metadata(url=url).size or 0


def _tqdm_class(show: Callable[[float], None], start: int) -> type[tqdm]:
    """The hub reports progress only to a tqdm class. This one passes it on and draws nothing."""

    class Relay(tqdm):
        def __init__(self, **_: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.done: float = start

        def update(self, n: float = 1) -> None:
            self.done += n
            show(self.done)

        # Without these two, the hub asks for a second bar, of bytes on the wire.
        def update_transfer(self, *_: Any, **__: Any) -> None: ...

        set_transfer_postfix_str = update_transfer

    return Relay


def fetch_model(name: str, choice: str | None, target: Path) -> None:
    """Fill the new folder `target` with the model in GGUF. Its parent is free for scratch."""
    constants.HF_HUB_DISABLE_TELEMETRY = True
    downloads = target.with_name("downloads")
    target.mkdir()
    with hub_errors(name):
        repository = Repository(name)
        files = choose_gguf(repository.files, choice)
        if files:
            repository.download(files, downloads)
            for file in files:
                (downloads / file).rename(target / PurePosixPath(file).name)
        else:
            _download_safetensors(repository, downloads)
            convert(downloads, target / "model.gguf", label=name)


def choose_gguf(files: Collection[str], choice: str | None) -> list[str]:
    """Every part of the GGUF that `choice` names, or of the best for a CPU. Empty if none is."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        # An mmproj file is a model's eyes, and an imatrix file a by-product of quantising it.
        if file.endswith(".gguf") and not re.search(r"(^|/)imatrix|mmproj|imatrix\.gguf$", file):
            models.setdefault(_PART.sub("", file), []).append(file)
    if choice is None and len(models) <= 1:
        return next(iter(models.values()), [])
    for wanted in _QUANTISATIONS if choice is None else [_PART.sub("", choice)]:
        whole_word = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?!\w)", re.IGNORECASE)
        if matches := [model for model in models if whole_word.search(model)]:
            return models[min(matches, key=len)]
    raise TactfulError(
        "Name one of this repository's GGUF files after a colon, as in owner/name:file. "
        f"It has: {', '.join(map(repr, models)) or 'none'}."
    )


def _download_safetensors(repository: Repository, folder: Path) -> None:
    weights = [file for file in repository.files if fnmatch(file, WEIGHTS) and "/" not in file]
    if not weights or "config.json" not in repository.files:
        raise TactfulError(f"{repository.name} holds neither GGUF files nor a safetensors model.")
    # Refuse what cannot be converted before spending gigabytes on it.
    repository.download_file("config.json", folder)
    read_config(folder)
    tokenizer = [file for file in _TOKENIZER if file in repository.files]
    repository.download(tokenizer + weights, folder, room_to_spare=_CONVERTED_SHARE)


@contextmanager
def hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise TactfulError(
            f"{name} is gated. Accept its terms on Hugging Face, and set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise TactfulError(
            f"There is no model {name} on Hugging Face, and no file or folder of that name. "
            "If it is private, set HF_TOKEN."
        ) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        raise TactfulError(f"Hugging Face answered HTTP {status} for {name}.") from error
    # The hub's Xet downloader reports a broken transfer as RuntimeError.
    except (HTTPError, ConnectionError, errors.LocalEntryNotFoundError, RuntimeError) as e:
        raise TactfulError(
            f"Could not download {name} from Hugging Face. Check the network. ({e})"
        ) from e
