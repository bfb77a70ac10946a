"""The web chat: a page at `/`, its files under `/static` and its routes under `/web`."""

from typing import Any

from fastapi import FastAPI

from agent import Agent
from server.web.options import WebOptions
from server.web.pages import mount_pages

__all__ = ["WebOptions", "mount", "mount_pages"]


def mount(app: FastAPI, agent: Agent, admission: Any, options: WebOptions) -> None:
    mount_pages(app)
