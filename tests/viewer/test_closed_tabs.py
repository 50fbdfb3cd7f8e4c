"""What our web servers print when a task fails in the background."""

import asyncio
import gc

from websockets.asyncio.client import connect

from robot_sim.viewer.guard import Guard


def test_sending_to_a_closed_tab_is_silent_but_other_failures_are_not(caplog):
    async def fail():
        raise OSError("a real fault")

    async def main():
        guard, done = Guard(), asyncio.Event()

        async def handler(connection):
            await connection.wait_closed()
            await asyncio.wait(map(asyncio.create_task, (connection.send("late"), fail())))
            done.set()

        options = {"process_request": lambda *_: None, "host": "127.0.0.1", "port": 0}
        async with await guard.serve(handler, **options) as server:
            address = guard.address(*server.sockets[0].getsockname())
            await (await connect(address.replace("http", "ws", 1), proxy=None)).close()
            await done.wait()

    asyncio.run(main())
    gc.collect()  # a task reports its failure when it is freed
    assert [str(each.exc_info[1]) for each in caplog.records] == ["a real fault"]
