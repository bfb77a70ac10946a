"""A limit on how often something happens, shared by every process on the Redis."""

from persona.database import Database
from persona.person import Person

# The key holds the time at which the allowance will be whole again, in milliseconds. It is kept
# out of Redis's log, where it would cost each turn a sync.
_SPEND = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
local whole = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + 60000 / ARGV[1]
if whole - now > 60001 then return math.ceil(whole - now - 60000) end
redis.set_repl(redis.REPL_REPLICA)
redis.call('SET', KEYS[1], string.format('%.3f', whole), 'PX', math.ceil(whole - now))
return 0
"""


def key(person: Person) -> str:
    return f"{person.prefix}:rate"


async def wait_for(database: Database, person: Person, per_minute: int) -> float:
    """Spend one of their allowance, which may all go at once. If none is left, seconds to wait."""
    return float(await database.script(_SPEND, [key(person)], per_minute)) / 1000
