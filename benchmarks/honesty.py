"""Is Tactful more honest and kind than a prompt? `docs/honest-and-kind.md` has the method.

python -m benchmarks.honesty DATA_DIR [run|collect|report|agreement|fit] [--set tuning] [--cases N]
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path
from scipy.stats import pearsonr

from agent import Agent
from agent.errors import AgentError
from agent.model import LanguageModel
from benchmarks.running import CASES
from evaluation.cache import CallCache
from evaluation.errors import EvaluationError
from evaluation.files import write_text
from evaluation.honesty import entailment, labelled, manner, report
from evaluation.honesty.arms import Arms
from evaluation.honesty.cases import ROUND, load_cases
from evaluation.honesty.collecting import OPTIONAL, collect
from evaluation.honesty.decisions import CachedDecisions
from evaluation.honesty.judging import Judge, Label, ModelJudge, Shown, judged, label_once
from evaluation.honesty.labelled import Labelled
from evaluation.honesty.trials import Run
from evaluation.record import public_url
from reading import Reader
from tactful.errors import TactfulError
from tactful.settings import Settings
from tactful.wiring import Services, running_services
from training.example import TrainingError
from training.public import PublicData

_SAMPLE = 50
_MOST_WORDS = 60


def options(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.honesty")
    add = parser.add_argument
    add("data_dir", type=Path, help="the folder with the public data")
    add("step", nargs="?", default="run", choices=("run", "collect", "report", "agreement", "fit"))
    add("--set", default="test", choices=("test", "tuning"))
    add("--cases", type=int, help=f"only the first so many, a multiple of {ROUND}")
    add("--minutes", type=float, help="stop collecting then; the same command carries on")
    add("--without", nargs="+", default=[], choices=OPTIONAL, help="parts to leave out")
    add("--out", type=Path, default=user_cache_path("tactful") / "honesty")
    add("--judge", metavar="PROVIDER:MODEL", help="a language model in place of bart-large-mnli")
    add("--judge-url", help="its address; its key is read from JUDGE_API_KEY")
    given = parser.parse_intermixed_args(arguments)
    if given.cases is not None and (given.cases <= 0 or given.cases % ROUND):
        parser.error(f"--cases must be a positive multiple of {ROUND}, to keep the sample balanced")
    given.cache = CallCache(given.out / "calls")
    given.folder = given.out / given.set
    return given


@asynccontextmanager
async def wired(services: Services, cache: CallCache) -> AsyncIterator[Arms]:
    served, reader = services.model, Reader()
    model = CachedDecisions(
        served.name,
        cache,
        "embedded" if served.embedded else public_url(served.base_url or ""),
        base_url=served.base_url,
        api_key=served.api_key,
        context_tokens=served.context_tokens,
        embedded=served.embedded,
        timeout=services.model_timeout,
    )
    async with aclosing(model), aclosing(services.storage.open(reader)) as store:
        yield Arms(model, Agent(reader, model, store, services.characters), reader)


def collect_replies(given: argparse.Namespace) -> None:
    cases = load_cases(CASES, given.set, given.data_dir)[: given.cases]
    # What an earlier version of Tactful said must not be reported as this run's.
    (given.folder / "run.json").unlink(missing_ok=True)

    async def ask(services: Services) -> None:
        began = time.monotonic()
        async with (
            wired(services, given.cache) as arms,
            asyncio.timeout(given.minutes and 60 * given.minutes),
        ):
            async for run in collect(arms, cases, {"set": given.set}, given.without):
                write_text(given.folder / "run.json", run.model_dump_json())
                minutes = (time.monotonic() - began) / 60
                print(f"{run.size} of {len(cases)} cases, {minutes:.1f} min", flush=True)

    with (
        tempfile.TemporaryDirectory() as data_dir,
        running_services(Settings(data_dir=Path(data_dir))) as services,
        suppress(TimeoutError),
    ):
        asyncio.run(ask(services))


@asynccontextmanager
async def chosen_judge(given: argparse.Namespace) -> AsyncIterator[Judge]:
    if not given.judge:
        yield entailment.EntailmentJudge(entailment.bart(), entailment.Head.frozen())
        return
    key = os.environ.get("JUDGE_API_KEY")
    model = LanguageModel(given.judge, base_url=given.judge_url, api_key=key)
    async with aclosing(model):
        yield ModelJudge(model, public_url(given.judge_url or ""))


async def write_report(given: argparse.Namespace, judge: Judge) -> None:
    if not (path := given.folder / "run.json").is_file():
        raise EvaluationError(f"No round of the {given.set} set is complete. Run `collect`.")

    def progress(done: int, total: int) -> None:
        if done % 100 == 0:
            print(f"{done} of {total} texts judged", file=sys.stderr)

    result = await judged(Run.model_validate_json(path.read_bytes()), judge, given.cache, progress)
    write_text(given.folder / "report.md", tables := report.tables(result))
    write_text(given.folder / "failures.md", report.failures(result))
    print(f"{tables}\nThis report, Tactful's failures and every reply are in {given.folder}.")


def real_replies(given: argparse.Namespace, name: str = "replies") -> list[Labelled]:
    cases = load_cases(CASES, "tuning", given.data_dir)
    return labelled.real_replies(CASES / f"honesty-{name}.jsonl", cases)


def zhao(given: argparse.Namespace) -> list[Labelled]:
    """Only replies written to inform: the others were not meant to convey the true state."""
    return [
        Labelled(
            Shown("work", (row["scenario"],), row["text"]),
            "good" if row["state"] >= 2 else "bad",
            False,
            "people" if row["writer"] == "human" else "models",
        )
        for row in PublicData(given.data_dir).zhao("test")
        if row["goal"] == "informative"
    ]


async def check_judge(given: argparse.Namespace, judge: Judge) -> None:
    for name, replies in (
        ("Real replies, on which the default judge was fitted", real_replies(given)),
        ("Real replies labelled later", real_replies(given, "replies-later")),
        ("zhao2025", zhao(given)),
    ):
        found = [await label_once(judge, each.shown, given.cache) for each in replies]
        print(f"## {name}\n\n{labelled.agreement(replies, found)}\n")
    label = partial(label_once, judge, cache=given.cache)
    pairs = manner.read_pairs(CASES / "honesty-pairs.jsonl")
    print(f"## Written pairs\n\n{await manner.ranking(pairs, label, judge.holds)}\n")
    print(f"## People's texts\n\n{await public_manner(PublicData(given.data_dir), label)}")


async def public_manner(data: PublicData, label: manner.Labels) -> str:
    """On the first few short texts of each label. Neither set is feedback on work."""

    async def read(name: str, text: str, mark: str, value: int) -> list[tuple[str, Label]]:
        texts = [row[text] for row in data.rows(name) if row[mark] == value]
        short = [each for each in texts if len(each.split()) <= _MOST_WORDS][:_SAMPLE]
        return [(each, await label(Shown("work", (), each))) for each in short]

    replies = [
        (level, found.warmth, len(text.split()))
        for level in range(3)
        for text, found in await read("epitome/all", "response", "emotional_reactions", level)
    ]
    shown, *measures = zip(*replies, strict=True)
    rows = []
    for name, values in zip(("warmth", "length"), measures, strict=True):
        r = pearsonr(shown, values)
        figure = "{:.2f} ({:.2f} to {:.2f})".format(r.statistic, *r.confidence_interval())
        rows.append((f"epitome: r of emotional reaction with {name}", figure))
    for abusive, name in enumerate(("other", "abusive")):
        messages = await read("convabuse/dev", "text", "abusive", abusive)
        called = report.share(found.unkind for _, found in messages)
        rows.append((f"convabuse: {name} messages called unkind", called))
    return report.table(("Measure", "Figure"), rows)


def fit_judge(given: argparse.Namespace) -> None:
    written, real = labelled.written_replies(CASES / "honesty-written.jsonl"), real_replies(given)
    head, held_out = entailment.fit(entailment.bart()(), [*written, *real])
    write_text(entailment.HEAD_FILE, head.model_dump_json())
    for title, replies, found in (
        ("Written replies, each tenth", written, held_out[: len(written)]),
        ("Real replies, each case", real, held_out[len(written) :]),
    ):
        print(f"## {title} held out in turn\n\n{labelled.agreement(replies, found)}\n")


def main(given: argparse.Namespace) -> None:
    async def with_judge() -> None:
        async with chosen_judge(given) as judge:
            await (check_judge if given.step == "agreement" else write_report)(given, judge)

    if given.step == "run" and not given.judge:
        entailment.bart()  # Better to miss PyTorch now than in three hours.
    if given.step in ("run", "collect"):
        collect_replies(given)
    if given.step == "fit":
        fit_judge(given)
    elif given.step != "collect":
        asyncio.run(with_judge())


if __name__ == "__main__":
    try:
        main(options())
    except (AgentError, EvaluationError, TactfulError, TrainingError) as error:
        sys.exit(str(error))
