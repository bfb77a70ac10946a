from reading import Reader
from reading.recent import RecentReader


def test_a_recent_text_is_read_once_and_an_old_one_gives_way():
    reader = RecentReader(room=100)
    (first,) = reader.read(["Hello there."])
    assert [first] == Reader().read(["Hello there."])
    reader.read(["Good morning."])
    assert reader.read(["Hello there."])[0] is first
    for text in ("Good evening.", "Good night."):
        reader.read([text])
    assert reader.read(["Hello there."])[0] is not first
