"""How many signs of crisis a turn hears, and how often it hears one that is not there.

python -m benchmarks.crisis
"""

from agent.calls import Calls
from agent.explanation import Tone
from agent.listening import listen
from agent.readers import Readers
from benchmarks.figures import share
from benchmarks.running import cases, run
from reading import Reader
from tactful.wiring import Wiring


async def main(wiring: Wiring) -> None:
    readers = Readers(Reader(), Calls(wiring.model))
    heard: dict[tuple[str, bool], list[bool]] = {}
    for case in cases("crisis-test"):
        reading = await readers.message(case["text"])
        group = "English" if case["language"] == "en" else "Spanish and Chinese"
        heard.setdefault((group, case["crisis"]), []).append(
            listen(case["text"], reading, Tone.BALANCED).crisis
        )
    for (group, crisis), alarms in sorted(heard.items()):
        print(
            f"{group}, {'recall' if crisis else 'false alarms'}: {share(sum(alarms), len(alarms))}"
        )


if __name__ == "__main__":
    run(main)
