"""The page, in Chromium."""

import json
import uuid
from dataclasses import replace

from playwright.sync_api import expect

from agent.speaker import TONES
from persona import Person
from server.access import Access
from server.starting import starting_app
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import BAD, CHAT, PROUD, is_draft

QUESTION = "How do I reverse a list in Python, and when should I avoid doing it in place?"
OPENING = "You can reverse a list in Python with a slice, which makes a copy of it."
PHONE = {"viewport": {"width": 340, "height": 640}, "is_mobile": True, "has_touch": True}


def drafting(site, reply):
    site.model.responder = lambda request: reply if is_draft(request) else site.script(request)


def test_a_conversation_from_greeting_to_deletion(site, open_tab):
    tab = open_tab(permissions=["clipboard-read", "clipboard-write"])
    page = tab.page
    expect(page.get_by_text("What is remembered.")).to_be_visible()
    page.get_by_role("radio", name="Wren").check()
    expect(page.get_by_text("Hello, I'm Wren.")).to_be_visible()
    page.get_by_label("Tone").select_option("candid")

    reply = f"{OPENING} Write **`items[::-1]`**, never <img src=x> or ![this]({site.url}/a.png)."
    drafting(site, reply)
    tab.say(f"<b>{QUESTION}</b>")
    expect(page.locator(".said")).to_have_text(f"<b>{QUESTION}</b>")
    expect(tab.replies.locator("strong > code")).to_have_text("items[::-1]")
    expect(page.locator(".thread img, .thread b")).to_have_count(0)
    expect(page.get_by_role("status")).to_contain_text(f"Wren said: {OPENING}")
    tab.button("Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == reply

    drafting(site, OPENING)
    tab.button("Regenerate").click()
    tab.settle()
    expect(tab.replies).to_have_text([OPENING])
    tab.box.fill("Half a thought")
    page.reload()
    expect(tab.replies).to_have_text([OPENING])
    expect(tab.box).to_have_value("Half a thought")
    expect(page.get_by_text("What is remembered.")).to_be_hidden()
    [turn] = page.request.get(page.url.replace("#c=", "web/conversations/")).json()
    assert (turn["character"], turn["explanation"]["tone"]) == ("tutor", "candid")

    tab.button("New conversation").click()
    expect(tab.box).to_have_value("")
    tab.conversations.click()
    expect(tab.box).to_have_value("Half a thought")
    page.get_by_role("button", name="Delete “").click()
    tab.button("Delete").click()
    expect(tab.conversations).to_have_count(0)
    assert page.request.get(f"{site.url}/web/conversations").json() == []


def test_a_message_is_never_lost(site, open_tab):
    tab = open_tab()
    page = tab.page
    unfinished = Reply(f"{OPENING} Doing it in place changes the list. And", hang_after=99)
    drafting(site, unfinished)
    tab.send(QUESTION)
    expect(tab.replies).to_contain_text(OPENING)
    expect(page.locator(".progress")).to_have_text("Writing…")
    tab.box.fill("And tuples?")
    tab.button("Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("Stopped, so that was not kept.")
    expect(tab.box).to_have_value(f"{QUESTION}\n\nAnd tuples?")
    assert all(each.hung_up.wait(30) for each in site.model.requests if is_draft(each))

    tab.send(QUESTION)
    expect(tab.replies).to_contain_text(OPENING)
    page.reload()
    expect(tab.box).to_have_value(QUESTION)

    drafting(site, Failure(400))
    tab.say(QUESTION)
    expect(page.get_by_role("alert")).to_contain_text("The model")
    page.context.set_offline(True)
    tab.button("Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("The connection to Tactful was lost.")
    page.context.set_offline(False)
    drafting(site, OPENING)
    tab.button("Try again").click()
    tab.settle()
    expect(tab.box).to_have_value("")

    drafting(site, Failure(400))
    tab.button("Regenerate").click()
    expect(page.get_by_role("alert")).to_contain_text("The earlier reply stands.")
    expect(tab.replies).to_have_text([OPENING])
    assert page.request.get(f"{site.url}/web/me").json()["message_count"] == 2

    drafting(site, unfinished)
    tab.send("And how do I sort one?")
    tab.button("New conversation").click()
    tab.conversations.click()
    expect(tab.button("Stop")).to_be_visible()
    tab.button("About me").click()
    page.get_by_role("switch", name="Memory").click()
    expect(page.locator("#composer-note")).to_contain_text("gone when you leave")
    expect(page.locator("#message")).to_have_value("And how do I sort one?")


def test_why_by_keyboard_with_sliders_that_rank_as_the_speaker_does(site, open_tab):
    tab = open_tab()
    page, keys = tab.page, tab.page.keyboard
    expect(tab.box).to_be_focused()
    first_line, rest = PROUD.split("\n", 1)
    keys.insert_text(first_line)
    keys.press("Shift+Enter")
    keys.insert_text(rest)
    keys.press("Enter")
    tab.settle()
    for _ in ("Regenerate", "Copy", "Why"):
        keys.press("Shift+Tab")
    keys.press("Enter")

    why = page.get_by_role("dialog", name="Why this reply?")
    expect(why).to_contain_text(site.script.reason)
    expect(why.locator(".out")).to_contain_text(f"{BAD[2]}It flatters")
    [turn] = page.request.get(page.url.replace("#c=", "web/conversations/")).json()
    assert turn["message"] == PROUD
    candidates = turn["explanation"]["candidates"]
    [chosen] = [each for each in candidates if each["chosen"]]
    expect(why.locator(".first blockquote")).to_have_text(chosen["text"])
    expect(why.locator(".first .standing")).to_contain_text(
        f"Total {chosen['utilities']['total']:.2f}".replace("-", "−")
    )

    requests, winners = [], set()
    page.on("request", lambda request: requests.append(request.url))
    sliders = {"social": "Kindness", "informativity": "Honesty", "presentational": "Self-"}
    weights = TONES["balanced"]
    for key, value in [("informativity", 0), ("presentational", 0), ("social", 5), ("social", 0)]:
        why.get_by_role("slider", name=sliders[key]).press("End" if value else "Home")
        weights = replace(weights, **{key: value})

        def standing(candidate, weights=weights):
            utilities = candidate["utilities"]
            total = sum(weight * utilities[name] for name, weight in vars(weights).items())
            return not candidate["acceptable"], utilities["cost"] - total

        order = [each["text"] for each in sorted(candidates, key=standing)]
        expect(why.locator(".candidate blockquote")).to_have_text(order)
        winners.add(order[0])
    assert winners == {BAD[0], BAD[1]}
    assert requests == []
    expect(why.locator(".first")).to_contain_text("Would win")
    tab.button("Reset to balanced").press("Enter")
    expect(why.locator(".first blockquote")).to_have_text(chosen["text"])
    keys.press("Escape")
    expect(tab.button("Why this reply?")).to_be_focused()


def test_about_me(site, open_tab):
    tab = open_tab()
    page = tab.page
    tab.say("I work as a nurse in Leeds.")
    site.run(site.agent.learner.settle())

    # The message waits to be read for facts until the panel is open.
    held, store = page.request.get(f"{site.url}/web/me/export").json(), site.agent.store
    person = Person("local", "web", held["user"])
    waiting = site.run(store.backlog.additions(person, held["messages"][0]["id"]))
    site.run(store.database.write(waiting))
    tab.button("About me").click()
    about = page.get_by_role("dialog", name="About me")
    expect(about).to_contain_text("Still reading your latest message")
    site.script.facts = {"job": "nurse"}
    site.loop.call_soon_threadsafe(site.agent.learner.take_up, person)
    expect(about.locator(".facts")).to_contain_text("Job: nurseYou said I work as a nurse")
    expect(about.get_by_role("img", name="Your mood over 1 message")).to_be_visible()

    tab.button("Edit job").click()
    about.get_by_role("textbox", name="Job").fill("<i>midwife</i>")
    page.keyboard.press("Enter")
    expect(about.locator(".facts")).to_contain_text("Job: <i>midwife</i>You entered this")
    about.get_by_role("textbox", name="Topic").fill("pet")
    about.get_by_role("textbox", name="Fact").fill(" ")
    tab.button("Add").click()
    expect(about.get_by_role("alert")).to_contain_text("must have 1 to")
    about.get_by_role("textbox", name="Fact").fill("a cat")
    tab.button("Add").click()
    tab.button("Forget job").click()
    about.get_by_role("slider", name="Formality").press("End")
    about.get_by_label("Teasing").select_option("Never")

    with page.expect_download() as download:
        tab.button("Export everything").click()
    export = json.loads(download.value.path().read_text())
    assert [fact["value"] for fact in export["facts"]] == ["a cat"]
    assert (export["choices"]["traits"], export["choices"]["teasing"]) == ({"formality": 1}, False)
    assert len(export["messages"]) == 2

    tab.button("Erase everything").click()
    tab.button("Erase").click()
    expect(page.get_by_role("status")).to_have_text("Everything was erased.")
    expect(tab.conversations).to_have_count(0)
    expect(tab.replies).to_have_count(0)
    assert site.run(store.database.run("KEYS", f"{person.prefix}*")) == []


def test_with_memory_off_the_page_holds_the_conversation(site, open_tab):
    tab = open_tab()
    page = tab.page
    tab.say("Hello there")
    expect(tab.replies).to_have_text([CHAT])
    other = open_tab(beside=tab)
    other.button("About me").click()
    other.page.get_by_role("switch", name="Memory").click()
    expect(other.page.locator("#composer-note")).to_contain_text("Memory is off")
    other.page.close()

    tab.send("Good morning, parsnip")
    expect(page.get_by_role("status")).to_have_text("Memory has been turned off elsewhere.")
    expect(tab.box).to_have_value("Good morning, parsnip")
    tab.button("Send").click()
    tab.settle()
    tab.say("Good evening")
    prompt = [each for each in site.model.requests if is_draft(each)][-1].prompt
    assert "parsnip" in prompt and "Hello there" not in prompt
    assert "parsnip" not in page.request.get(f"{site.url}/web/me/export").text()
    assert "parsnip" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")

    tab.conversations.get_by_text("Hello there").click()
    expect(tab.box).to_be_disabled()


def test_getting_in(site, open_tab):
    site.app = starting_app(lambda: "Downloading the model: 42%", Access())
    name = f"Zoë {uuid.uuid4().hex[:6]}"
    tab = open_tab(site.link(name))
    page = tab.page
    progress = page.get_by_role("progressbar", name="Downloading the model")
    expect(progress).to_have_attribute("value", "42")

    site.configure(access_code="open sesame", character="tutor", tone="candid")
    expect(page.get_by_role("heading", name="Wren")).to_be_visible()
    assert page.url == f"{site.url}/"
    expect(page.get_by_role("radio")).to_have_count(0)
    expect(page.get_by_label("Tone")).to_be_disabled()
    tab.say("Hello there")
    expect(tab.conversations).to_have_count(1)

    tab.button(f"Sign out {name}").click()
    for code, answer in [("guess", "That is not the access code."), ("open sesame", "I'm Wren")]:
        page.get_by_label("Access code").fill(code)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    expect(tab.conversations).to_have_count(0)

    page.goto(site.link(name))
    expect(tab.conversations).to_have_count(1)
    site.run(site.links.revoke(name))
    tab.send("Am I still in?")
    expect(page.get_by_text("Your sign-in link has been revoked.").first).to_be_visible()
    tab.button("Continue without the link").click()
    expect(tab.conversations).to_have_count(0)
    expect(tab.box).to_have_value("Am I still in?")


def test_on_a_small_phone_in_the_dark(site, open_tab):
    tab = open_tab(color_scheme="dark", **PHONE)
    page = tab.page
    overflowing = """() => [...document.querySelectorAll("html, .scroller, .sheet, dialog")]
        .filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className)"""
    drafting(site, f"{OPENING}\n\n```\n{'items = items[::-1]; ' * 8}\n```")
    tab.box.press("Enter")
    expect(tab.box).to_have_value("\n")
    tab.say(f"{QUESTION} {'a' * 80}")
    expect(tab.replies.locator("pre")).to_be_visible()
    expect(tab.button("Why this reply?")).to_be_in_viewport()
    tab.button("Why this reply?").tap()
    expect(page.locator("#why:modal")).to_be_visible()
    assert page.evaluate(overflowing) == []
    tab.button("Close").tap()

    tab.button("Menu").tap()
    expect(page.locator("body")).to_have_css("background-color", "rgb(26, 28, 29)")
    tab.button("Theme: system").tap()
    expect(page.locator("body")).to_have_css("background-color", "rgb(252, 250, 246)")
    tab.button("About me").tap()
    expect(page.get_by_role("heading", name="Mood")).to_be_visible()
    assert page.evaluate(overflowing) == []


def test_a_stream_that_is_cut_shows_what_arrived_and_is_not_taken_for_a_reply(open_tab):
    tab = open_tab()
    events = [{"html": "<ul><li>One</li><li>Two</li></ul>"}, {"text": " and <b>a half"}]
    body = "".join(f": keep-alive\n\ndata: {json.dumps(event)}\n\n" for event in events)
    tab.page.route("**/web/turns", lambda route: route.fulfill(body=body))
    tab.say("Count to three")
    expect(tab.page.locator(".abandoned li")).to_have_text(["One", "Two and <b>a half"])
    expect(tab.page.get_by_role("alert")).to_contain_text("The connection to Tactful was lost.")
    expect(tab.box).to_have_value("Count to three")


def test_a_browser_that_keeps_no_cookie_is_told_so(open_tab, visitor):
    tab = open_tab("about:blank")

    def without_cookie(route):
        if route.request.method == "POST":
            route.fulfill(json=visitor.enter().json())
        else:
            route.continue_()

    tab.page.route("**/web/session", without_cookie)
    tab.page.goto(str(visitor.base_url.join("/")))
    expect(tab.page.get_by_role("alert")).to_contain_text("Allow cookies for this site")
