"""The calls and prompt text of one simulated and judged conversation, beside LangWatch Scenario and DeepEval.

Run from the repository: python -m tests.benchmarks.bill PYTHON
PYTHON is that of an environment with `langwatch-scenario` and `deepeval`.
"""

import json
import sys
from os.path import commonprefix

from tests.benchmarks.simulators.contest import sides


def prompt_of(request):
    """All that a provider reads, in the order in which it caches: tools, the reply's schema, messages."""
    shapes = [json.dumps(request[key]) for key in ("tools", "response_format") if key in request]
    return "".join([*shapes, *(_text(message["content"]) for message in request["messages"])]).encode()


def repeated(prompts):
    """How many bytes open a prompt just as they opened an earlier one."""
    return sum(
        max((len(commonprefix([prompt, earlier])) for earlier in prompts[:index]), default=0)  # noqa: RUF071
        for index, prompt in enumerate(prompts)
    )


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def main(python):
    for side in sides(python):
        prompts = [prompt_of(request) for request in side.run(0, 1)[1]]
        size = sum(map(len, prompts))
        print(f"{side.name}: {len(prompts)} calls, {size / 1000:.1f} kB, {repeated(prompts) / size:.0%} a known prefix")


if __name__ == "__main__":
    main(*sys.argv[1:])
