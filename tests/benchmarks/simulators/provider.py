"""An OpenAI-style server on loopback that answers all three simulators, after a wait and at almost no cost in CPU."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, suppress

from tests.benchmarks.simulators.errand import CRITERIA, EXCHANGES
from tests.support.provider import completion, ruling


@asynccontextmanager
async def serving(wait_s):
    """Its URL, and the list of the requests that it gets."""
    requests = []

    async def attend(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = int(re.search(rb"(?i)content-length: *(\d+)", head)[1])
                requests.append(request := json.loads(await reader.readexactly(length)))
                await asyncio.sleep(wait_s)
                body = json.dumps(_answer(request)).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
                writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(attend, "127.0.0.1", 0, backlog=1024) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", requests


def _answer(request):
    prompt = json.dumps(request["messages"])
    turns = sum(reply in prompt for _, reply in EXCHANGES)
    if tools := {tool["function"]["name"]: tool["function"] for tool in request.get("tools", ())}:
        return _tool_call(request, tools, turns)
    said = EXCHANGES[min(turns, len(EXCHANGES) - 1)][0]
    shapes = {
        "criterion_index": ruling(*[True] * len(CRITERIA)),
        '\\"done\\"': {"message": said, "done": turns >= len(EXCHANGES) - 1},
        "is_complete": {"is_complete": False, "reason": "Not yet"},
        "simulated_input": {"simulated_input": said},
        "score": {"score": 10, "reason": "It was met"},
        "steps": {"steps": ["Read the conversation", "Decide whether the criterion was met"]},
    }
    # Only LangWatch's user asks for plain text.
    return completion(request, next((json.dumps(shape) for word, shape in shapes.items() if word in prompt), said))


def _tool_call(request, tools, turns):
    name, arguments = "continue_test" if turns < len(EXCHANGES) else "make_verdict", {}
    if "finish_test" in tools:
        keys = tools["finish_test"]["parameters"]["properties"]["criteria"]["required"]
        met = {"requirement": "As stated", "reasoning": "It was met", "status": "passed"}
        name, arguments = "finish_test", {"criteria": dict.fromkeys(keys, met), "reasoning": "All were met"}
    answer = completion(request, None, "tool_calls")
    call = {"id": "call", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    answer["choices"][0]["message"]["tool_calls"] = [call]
    return answer
