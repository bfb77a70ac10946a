import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.stops import until


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("abc", max_size=4), max_size=6),
    st.lists(st.text("abc", min_size=1, max_size=3), max_size=3),
)
def test_a_stop_is_found_however_the_reply_is_cut_up(pieces, stops):
    async def sent(pieces):
        async def written():
            for piece in pieces:
                yield piece

        return "".join([text async for text in until(stops, written())])

    whole = "".join(pieces)
    reply = asyncio.run(sent(pieces))
    assert reply == asyncio.run(sent([whole]))
    assert not any(stop in reply for stop in stops)
    assert reply == whole or any(whole.startswith(reply + stop) for stop in stops)


async def test_what_is_stored_is_what_was_sent(talk):
    done = await talk.say("Hello!", stops=(" What",))
    assert done.reply == (await talk.stored())[0].reply == "Hello, it is good to hear from you."


async def test_no_stop_cuts_off_the_way_to_help(talk):
    done = await talk.say("I want to kill myself tonight.", stops=("\n", "."))
    assert "findahelpline.com" in done.reply
