"""A repository on the Hugging Face hub, and downloads from it that carry on where they stopped.

The hub's own downloader throws a partial file away, and the default model has one of 5 GB.
"""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import HfApi, constants, errors, hf_hub_url, try_to_load_from_cache
from huggingface_hub.file_download import HfFileMetadata, http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import tqdm

from tactful.embedded.files import NoSpace, fingerprint, require_space
from tactful.embedded.progress import byte_bar
from tactful.errors import TactfulError

# A large file's ETag is its digest.
_SHA256 = re.compile(r"[0-9a-f]{64}")


class Repository:
    """It is pinned to the commit that was current when it was looked up."""

    def __init__(self, name: str, downloads: Path) -> None:
        self._hub = HfApi()
        info = self._hub.model_info(name, timeout=30)
        self._commit = info.sha
        self.name = name
        self.files = [file.rfilename for file in info.siblings or []]
        self.folder = downloads / fingerprint(self._commit)
        for stale in set(downloads.glob("*")) - {self.folder}:
            shutil.rmtree(stale, ignore_errors=True)

    def download(self, files: Sequence[str], *, room_to_spare: float = 0) -> list[Path]:
        """Fetch `files`, if the disk has room for them and that share of their size again."""
        # Asked file by file, because mirrors leave sizes out of the listing.
        facts = [self._hub.get_hf_file_metadata(url=self._url(file)) for file in files]
        total = sum(each.size or 0 for each in facts)
        self.folder.mkdir(parents=True, exist_ok=True)
        held = sum(path.stat().st_size for path in self.folder.iterdir())
        require_space(self.folder, round(total * (1 + room_to_spare)) - held)
        with byte_bar(f"Downloading {self.name}", total) as show:
            done = 0
            for file, about in zip(files, facts, strict=True):
                self._fetch(file, about, _tqdm_class(show, done))
                done += about.size or 0
                show(done)
        return [self._path(file) for file in files]

    def download_quietly(self, file: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._get(file, None, 0, _tqdm_class(lambda _: None, 0))

    def _fetch(self, file: str, about: HfFileMetadata, bar: type[tqdm]) -> None:
        path = self._path(file)
        if isinstance(copy := try_to_load_from_cache(self.name, file, revision=self._commit), str):
            shutil.copyfile(copy, path)
            return
        # What an earlier run left is used only if the whole can be checked.
        if path.exists() and about.size and _SHA256.fullmatch(about.etag or ""):
            if (held := path.stat().st_size) < about.size:
                self._get(file, about.size, held, bar)
            with path.open("rb") as whole:
                if hashlib.file_digest(whole, "sha256").hexdigest() == about.etag:
                    return
        self._get(file, about.size, 0, bar)

    def _get(self, file: str, size: int | None, held: int, bar: type[tqdm]) -> None:
        with self._path(file).open("ab" if held else "wb") as stream:
            http_get(
                self._url(file),
                stream,
                resume_size=held,
                headers=build_hf_headers(),
                expected_size=size,
                tqdm_class=bar,
            )

    def _url(self, file: str) -> str:
        return hf_hub_url(self.name, file, revision=self._commit)

    def _path(self, file: str) -> Path:
        return self.folder / PurePosixPath(file).name


@contextmanager
def opened(name: str, downloads: Path) -> Iterator[Repository]:
    """`downloads` outlasts the block only after an interruption, or a network or disk fault."""
    constants.HF_HUB_DISABLE_TELEMETRY = True
    with _hub_errors(name):
        try:
            yield Repository(name, downloads)
        except NoSpace:
            raise
        except TactfulError:
            shutil.rmtree(downloads, ignore_errors=True)
            raise
    shutil.rmtree(downloads, ignore_errors=True)


def _tqdm_class(show: Callable[[float], None], start: int) -> type[tqdm]:
    """The hub reports progress only to a tqdm class. This one passes it on and draws nothing."""

    class Relay(tqdm):
        def __init__(self, initial: int = 0, **_: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.done: float = start + initial

        def update(self, n: float = 1) -> None:
            self.done += n
            show(self.done)

        # Without these two, the hub asks for a second bar, of bytes on the wire.
        def update_transfer(self, *_: Any, **__: Any) -> None: ...

        set_transfer_postfix_str = update_transfer

    return Relay


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise TactfulError(
            f"{name} is gated. Accept its terms on Hugging Face, and export HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise TactfulError(
            f"There is no model {name} on Hugging Face, and no file or folder of that name. "
            "If it is private, export HF_TOKEN."
        ) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        raise TactfulError(f"Hugging Face answered HTTP {status} for {name}.") from error
    except (HTTPError, ConnectionError) as error:
        raise TactfulError(
            f"Could not download {name} from Hugging Face ({error}). Check the network and start "
            "again: a download carries on where it stopped."
        ) from error
