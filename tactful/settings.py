"""Settings, from TACTFUL_* variables and a `.env` file in the current folder."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from agent.explanation import Tone
from server.access import Access
from tactful.errors import TactfulError

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TACTFUL_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True
    )

    model: str | None = None
    base_url: str | None = Field(None, repr=False)
    model_api_key: SecretStr | None = None
    model_timeout: float = Field(60, gt=0, allow_inf_nan=False)
    context_tokens: int | None = Field(None, ge=2048)
    redis_url: str | None = Field(None, repr=False)
    redis_dedicated: bool = False
    data_dir: Path = Field(default_factory=lambda: user_data_path("tactful"))
    tone: Tone = Tone.BALANCED
    reader: Literal["encoder", "model"] = "encoder"
    rubric_file: Path | None = None
    characters_dir: Path | None = None
    state_retention_days: float = Field(365, ge=0, le=36500)
    api_keys: SecretStr | None = None
    allowed_hosts: str = ""
    trusted_proxies: str = ""
    user_rate: int = Field(120, ge=0, le=1_000_000)
    anonymous_rate: int = Field(6000, ge=0, le=1_000_000)
    queue: int | None = Field(None, ge=0)
    web_access_code: SecretStr | None = None
    web_open: bool = False
    web_character: str | None = None
    web_tone: Tone | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    shutdown_seconds: int = Field(60, ge=0, le=86400)

    @field_validator("log_level", "tone", "web_tone", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.lower() if isinstance(word, str) else word

    @field_validator("api_keys")
    @classmethod
    def _are_keys(cls, keys: SecretStr | None) -> SecretStr | None:
        if keys is not None:
            Access.parse(keys.get_secret_value())
        return keys

    @field_validator("allowed_hosts")
    @classmethod
    def _are_hosts(cls, hosts: str) -> str:
        if not all(re.fullmatch(r"\s*([\w.-]*|\[[\w:.]+\])\s*", h) for h in hosts.split(",")):
            raise ValueError("must be names such as chat.example.org, without scheme or port")
        return hosts

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str | None) -> str | None:
        if model is not None and not all(model.partition(":")):
            raise ValueError(
                "must be provider:NAME, such as local:NAME, openai:NAME or ollama:NAME"
            )
        return model

    @field_validator("base_url")
    @classmethod
    def _is_a_web_address(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("must be a URL such as http://localhost:8080/v1")
        return url

    @field_validator("model_api_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not all("!" <= letter <= "~" for letter in key.get_secret_value()):
            raise ValueError("must be ASCII, without spaces or line breaks")
        return key

    @field_validator("data_dir", "rubric_file", "characters_dir")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @model_validator(mode="after")
    def _one_place_for_the_model(self) -> "Settings":
        if self.base_url and self.model and self.model.startswith("local:"):
            raise ValueError(
                "TACTFUL_BASE_URL names a server, but TACTFUL_MODEL names an embedded model. "
                "Unset one, or set TACTFUL_MODEL=openai:NAME"
            )
        return self

    def access(self) -> Access:
        keys = self.api_keys.get_secret_value() if self.api_keys else ""
        return Access.parse(keys, self.allowed_hosts)

    def rubric(self) -> str:
        try:
            return self.rubric_file.read_text(encoding="utf-8") if self.rubric_file else ""
        except (OSError, UnicodeError) as error:
            raise TactfulError(f"TACTFUL_RUBRIC_FILE cannot be read: {error}") from None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own report repeats the values, and some are secrets.
        first = error.errors()[0]
        name = "".join(f"TACTFUL_{str(field).upper()}: " for field in first["loc"])
        raise TactfulError(f"{name}{first['msg'].removeprefix('Value error, ')}.") from None
    except (OSError, UnicodeError) as error:
        raise TactfulError(f".env cannot be read: {error}") from None
