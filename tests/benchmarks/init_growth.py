"""How the time that `init` takes grows with a project: `python -m tests.benchmarks.init_growth`."""

import json
import tempfile
import time
from pathlib import Path

from rasa_convsim.api.init import init


def write_project(root, intents):
    """Each intent has ten examples, a rule and a story; one in ten starts a form with three slots."""
    domain = {"intents": [], "entities": [], "slots": {}, "forms": {}, "responses": {}}
    nlu, rules, stories = [], [], []
    for number in range(intents):
        intent, reply, form = f"topic_{number}", f"utter_topic_{number}", f"form_{number}"
        domain["intents"].append(intent)
        domain["responses"][reply] = [{"text": f"About {intent}."}]
        nlu.append({"intent": intent, "examples": "".join(f"- tell me {word} of {intent}\n" for word in "abcdefghij")})
        steps = [{"intent": intent}, {"action": reply}]
        if number % 10 == 0:
            slots = [f"{form}_{name}" for name in "abc"]
            domain["entities"] += slots
            domain["forms"][form] = {"required_slots": slots}
            domain["slots"] |= {s: {"type": "text", "mappings": [{"type": "from_entity", "entity": s}]} for s in slots}
            domain["responses"] |= {f"utter_ask_{slot}": [{"text": f"Which {slot}?"}] for slot in slots}
            nlu += [{"intent": "inform", "examples": f"- [red]({slot})\n- [blue]({slot})\n"} for slot in slots]
            steps = [{"intent": intent}, {"action": form}, {"active_loop": form}]
        rules.append({"rule": intent, "steps": steps})
        stories.append({"story": intent, "steps": [{"intent": "topic_1"}, {"action": "utter_topic_1"}, *steps]})
    (root / "data").mkdir()
    (root / "domain.yml").write_text(json.dumps(domain))
    (root / "data" / "all.yml").write_text(json.dumps({"nlu": nlu, "rules": rules, "stories": stories}))


def seconds(intents):
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder), intents)
        began = time.process_time()
        init(Path(folder))
        return time.process_time() - began


if __name__ == "__main__":
    seconds(10)
    small, large = seconds(100), seconds(1000)
    print(f"100 intents: {small:.2f} s; 1,000 intents: {large:.2f} s; {large / small:.1f} times as long")
