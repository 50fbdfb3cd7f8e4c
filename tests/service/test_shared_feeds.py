import os

import pytest

from robot_sim.service.shared_feeds import Index, SharedFeeds, allocate
from tests.support import python

FEEDS = Index({"frames": ((((50_000,), "i8"), ((3,), "u1")), 30)}, {})
WRITER = """
import itertools, sys
from robot_sim.service.shared_feeds import SharedFeeds
from tests.service.test_shared_feeds import FEEDS
channel = SharedFeeds(FEEDS, int(sys.argv[1])).channels["frames"]
for count in itertools.count(1):
    channel.begin()[0][:] = count
    channel.finish(count, float(count), 0.0)
"""


@pytest.mark.slow
def test_no_read_is_torn_by_a_writer_that_runs_flat_out_or_is_killed():
    memory = allocate(FEEDS.size)
    channel = SharedFeeds(FEEDS, memory).channels["frames"]
    assert channel.read(1) is None
    seen = set()
    with python(WRITER, memory, pass_fds=[memory]) as writer:
        try:
            while len(seen) < 2000 and writer.poll() is None:
                if sample := channel.read(1):
                    assert (sample.arrays[0] == sample.revision).all()
                    seen.add(sample.time)
        finally:
            writer.kill()
    os.close(memory)
    last = channel.read(1)
    assert (last.arrays[0] == last.revision).all()
    assert len(seen) == 2000
