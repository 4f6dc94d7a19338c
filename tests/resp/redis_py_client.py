"""Counts through stock redis-py. clients.test.mjs runs this with a server's URL."""
import sys

import redis

client = redis.Redis.from_url(sys.argv[1], decode_responses=True)
assert client.ping()
assert client.info()["loading"] == 0
assert client.command()["zincrby"]["arity"] == 4
assert client.zadd("py", {"a": 1.0, "b": 1e16}) == 2
assert client.zincrby("py", 2.0, "a") == 3
assert client.zrevrange("py", 0, -1, withscores=True, score_cast_func=int) == [
    ("b", 10**16),
    ("a", 3),
]

try:
    client.zincrby("py", 0.5, "a")
    raise AssertionError("a fraction was accepted")
except redis.ResponseError as error:
    assert "whole numbers" in str(error)

# It sends a whole pipeline before it reads a reply.
for transaction in (True, False):
    pipeline = client.pipeline(transaction=transaction)
    for _ in range(10_000):
        pipeline.incr(f"py-{transaction}")
    assert pipeline.execute() == list(range(1, 10_001))

print("done")
