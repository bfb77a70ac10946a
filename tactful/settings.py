"""Settings, from TACTFUL_* variables and a `.env` file in the current folder."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AliasChoices,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from agent.explanation import Tone
from evaluation.errors import EvaluationError
from evaluation.files import read_text
from server.access import Access
from tactful.errors import TactfulError
from tactful.variables import PREFIX, check_environment, check_file

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"

_FILE = Path(".env")
_LONGEST_RUBRIC = 200_000
_READ_BY_COMPOSE = ("publish", "workers")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_file=_FILE, env_ignore_empty=True, extra="ignore", frozen=True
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

    @field_validator("log_level", "tone", "reader", "web_tone", "web_character", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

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

    @field_validator("trusted_proxies")
    @classmethod
    def _are_networks(cls, proxies: str) -> str:
        # uvicorn would take a name as it is, and no caller's address would ever match it.
        for proxy in {each.strip() for each in proxies.split(",")} - {"", "*"}:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise ValueError("must be addresses or networks such as 10.0.0.0/8") from None
        return proxies

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str | None) -> str | None:
        if model is None:
            return None
        provider, _, name = (part.strip() for part in model.partition(":"))
        if not (provider and name):
            raise ValueError(
                "must be provider:NAME, such as local:NAME, openai:NAME or ollama:NAME"
            )
        return f"{provider.lower()}:{name}"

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
        return path and Path(os.path.expandvars(path)).expanduser()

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
        if self.rubric_file is None:
            return ""
        try:
            rubric = read_text(self.rubric_file, _LONGEST_RUBRIC).strip()
        except EvaluationError as error:
            raise TactfulError(f"TACTFUL_RUBRIC_FILE: {error}") from None
        if not rubric:
            raise TactfulError(f"TACTFUL_RUBRIC_FILE: {self.rubric_file} is empty.")
        if rubric.startswith(("{\\rtf", "%PDF")):
            raise TactfulError(f"TACTFUL_RUBRIC_FILE: save {self.rubric_file} as plain text.")
        return rubric


def _with_or_without_prefix(*names: str) -> Any:
    return Field(None, validation_alias=AliasChoices(PREFIX + names[0], *names))


class BotSettings(BaseSettings):
    model_config = Settings.model_config

    bots_file: Path | None = None
    slack_bot_token: SecretStr | None = _with_or_without_prefix("SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = _with_or_without_prefix("SLACK_APP_TOKEN")
    slack_api_url: str | None = None
    discord_token: SecretStr | None = _with_or_without_prefix("DISCORD_TOKEN", "DISCORD_BOT_TOKEN")
    discord_api_url: str | None = None
    discord_gateway_url: str | None = None


VARIABLES = frozenset(
    PREFIX + name.upper()
    for name in (*Settings.model_fields, *BotSettings.model_fields, *_READ_BY_COMPOSE)
)


def load_settings() -> Settings:
    check_file(_FILE, VARIABLES)
    check_environment(VARIABLES)
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own report repeats the values, and some are secrets.
        first = error.errors()[0]
        name = "".join(f"{PREFIX}{str(field).upper()}: " for field in first["loc"])
        raise TactfulError(f"{name}{first['msg'].removeprefix('Value error, ')}.") from None
