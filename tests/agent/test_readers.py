from agent.calls import Calls
from agent.readers import Readers
from reading import Reader


class Counting(Reader):
    count = 0

    def read(self, texts):
        self.count += len(texts)
        return super().read(texts)


async def test_a_text_that_is_read_ahead_is_read_once(connect, encoder):
    reader = Counting()
    readers = Readers(reader, Calls(connect()))
    readers.read_ahead("Good morning!")
    readers.read_ahead("Far too long. " * 1000)
    assert [await readers.encode("Good morning!")] == encoder.read(["Good morning!"])
    assert reader.count == 1
