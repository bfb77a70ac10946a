"""`tactful slack`."""

from typing import Annotated

import typer


def slack(
    manifest: Annotated[
        bool, typer.Option("--manifest", help="Print the manifest to make the Slack app from.")
    ] = False,
) -> None:
    """Run the Slack bot. It needs TACTFUL_SLACK_BOT_TOKEN and TACTFUL_SLACK_APP_TOKEN."""
    if manifest:
        from server.bots.slack import MANIFEST

        print(MANIFEST.read_text(encoding="utf-8"), end="")
        return
    from tactful.bots import run_slack

    run_slack()
