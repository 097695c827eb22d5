"""A stand-in for a CALM server. It is not Rasa Pro: it steps through flows, and writes events as Pro's source does.

In place of an LLM it matches words: a flow's name starts it, "slot name: value" sets a slot, and any other text is the
answer to the open question. It evaluates conditions as Python.
"""

import re
from contextlib import contextmanager
from types import SimpleNamespace

import yaml

from tests.assistants.test_servers import TRACKER, pro, standing_in

DOMAIN = """
slots:
  depot: {type: categorical, values: [north, south]}
  weight: {type: float}
  recipient: {type: text}
  permit: {type: text}
  sure: {type: bool}
  member: {type: bool}
  pin: {type: text}
actions: [action_ship]
responses:
  utter_where_from: [{text: "From which depot?"}]
  utter_how_heavy: [{text: "How many kilos?"}]
  utter_ask_recipient: [{text: "Who gets it?"}]
  utter_ask_permit: [{text: "Your permit?"}]
  utter_ask_pin: [{text: "Your secret?"}]
  utter_summary: [{text: "Shall I send it?"}]
  utter_out_of_range: [{text: "We cannot take that."}]
  utter_sent: [{text: "It is on its way."}]
  utter_dropped: [{text: "Nothing was sent."}]
  utter_hours: [{text: "From nine to five."}]
  utter_points: [{text: "You have points."}]
"""
FLOWS = """
flows:
  send_parcel:
    description: This flow lets users ship a parcel. It is not for letters.
    steps:
      - {collect: depot, utter: utter_where_from}
      - collect: weight
        utter: utter_how_heavy
        rejections: [{if: slots.weight < 5 or slots.weight > 900, utter: utter_out_of_range}]
      - call: address
        next:
          - {if: slots.weight > 400, then: [{collect: permit, next: confirm}]}
          - {else: confirm}
      - id: confirm
        collect: sure
        utter: utter_summary
        ask_before_filling: true
        next:
          - {if: not slots.sure, then: [{action: utter_dropped, next: END}]}
          - {else: ship}
      - {id: ship, action: action_ship}
      - action: utter_sent
  address:
    if: false
    steps: [{collect: recipient, description: "a person's name"}]
  opening_hours:
    description: Tell when we are open
    steps: [{action: utter_hours}]
  my_points:
    if: slots.member
    steps:
      - {collect: pin, force_slot_filling: true}
      - action: utter_points
"""
_DOMAIN, _FLOWS = yaml.safe_load(DOMAIN), yaml.safe_load(FLOWS)["flows"]
_COLLECTED = {"send_parcel": ("depot", "weight", "recipient", "permit", "sure"), "my_points": ("pin",)}
_GO_ON = "continue_interrupted_flow_confirmation"


class Talk:
    """One conversation. Each running flow is a generator that yields the `collect` step at which it waits."""

    def __init__(self, defects):
        self.defects, self.events, self.running, self.begun = defects, [], [], []
        self.slots = dict.fromkeys([*_DOMAIN["slots"], _GO_ON])
        self.write("session_started")

    def write(self, kind, **keys):
        self.events.append({"event": kind, "timestamp": len(self.events), **keys})

    def set(self, name, value, **keys):
        self.slots[name] = value
        self.write("slot", name=name, value=value, **keys)

    def act(self, name):
        fails = "crash" in self.defects and name == "action_ship" and self.slots["permit"]
        self.write("action", name=name, metadata={"execution_success": not fails})
        if name.startswith("utter_"):
            text = _DOMAIN["responses"].get(name, [{"text": name}])[0]["text"]
            self.write("bot", text=text, metadata={"utter_action": name})

    def holds(self, condition):
        return eval(str(condition), {"slots": SimpleNamespace(**self.slots)})

    def hear(self, text):
        asked = self.running[-1].step if self.running else {}
        commands = [] if text == "/session_start" else list(self.commands(text, asked))
        self.write("user", text=text, parse_data={"intent": {"name": None}, "commands": commands})
        for command in commands:
            if command["command"] == "set slot" and not ("no_correction" in self.defects and "meant" in text):
                self.set(command["name"], command["value"])
            elif command["command"] == "cancel flow" and "no_cancelling" not in self.defects:
                self.cancel()
            elif command["command"] == "start flow":
                for frame in self.running[-1:]:
                    self.write("flow_interrupted", flow_id=frame.name)
                self.running.append(SimpleNamespace(name=command["flow"], steps=self.flow(command["flow"])))
        if not (commands or self.running):
            self.act("utter_hours" if text == "/session_start" else "utter_cannot_handle")
        self.advance()
        self.write("action", name="action_listen")

    def commands(self, text, asked):
        forced = asked.get("force_slot_filling")
        named = {} if forced else dict(re.findall(rf"\b({'|'.join(self.slots)}): ([^,]+)", text))
        flows = [name for name, flow in _FLOWS.items() if text.startswith(name.replace("_", " ")) and not forced]
        yield from ({"command": "start flow", "flow": n} for n in flows if self.holds(_FLOWS[n].get("if", True)))
        if "cancel" in text and not forced:
            yield {"command": "cancel flow"}
        elif asked and not (named or flows):
            named = {asked["collect"]: text}
        for name, words in named.items():
            slot = _DOMAIN["slots"].get(name, {"type": "bool"})
            if slot["type"] == "float":
                words = float(words) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", words) else None
            value = {"yes": True, "no": False}.get(words) if slot["type"] == "bool" else words
            if value is not None and value in slot.get("values", [value]):
                yield {"command": "set slot", "name": name, "value": value}

    def cancel(self):
        frame = self.running.pop()
        self.write("flow_cancelled", flow_id=self.begun[-1] if frame.name in self.begun else frame.name)
        self.act("utter_flow_cancelled_rasa")
        frame.steps.close()

    def advance(self):
        while self.running:
            frame = self.running[-1]
            frame.step = next(frame.steps, None)
            if frame.step:
                return
            self.running.pop()
            if self.running and not frame.name.startswith("pattern_"):
                self.running.append(SimpleNamespace(name="pattern_", steps=self.offer(self.running[-1].name)))

    def offer(self, flow):
        self.write("flow_started", flow_id="pattern_continue_interrupted")
        yield from self.collect({"collect": _GO_ON, "ask_before_filling": True})
        self.write("flow_completed", flow_id="pattern_continue_interrupted")
        self.write("flow_resumed", flow_id=flow)

    def flow(self, name, *, called=False):
        self.write("flow_started", flow_id=name, metadata={"frame_type": "call" if called else "regular"})
        self.begun.append(name)
        steps = _FLOWS[name]["steps"]
        row = steps
        try:
            while row:
                step, *row = row
                if "collect" in step:
                    yield from self.collect(step)
                elif "call" in step:
                    yield from self.flow(step["call"], called=True)
                else:
                    self.act(step["action"])
                way = step.get("next", row)
                if "next" in step and isinstance(way, list):
                    way = next(each.get("then", each.get("else")) for each in way if self.holds(each.get("if", True)))
                ids = [each.get("id") for each in steps]
                row = way if isinstance(way, list) else steps[ids.index(way) :] if way in ids else []
        finally:
            for slot in () if called else self.slots:
                if self.slots[slot] is not None and slot in _COLLECTED.get(name, ()):
                    self.set(slot, None, metadata={"reset": True})
            self.begun.remove(name)
            self.write("flow_completed", flow_id=name)

    def collect(self, step):
        slot = step["collect"]
        if step.get("ask_before_filling") and self.slots[slot] is not None:
            self.set(slot, None)
        self.write("flow_started", flow_id="pattern_collect_information", metadata={"collect": slot})
        try:
            while True:
                self.act("action_run_slot_rejections")
                for rule in step.get("rejections", ()):
                    if self.slots[slot] is not None and self.holds(rule["if"]):
                        self.set(slot, None)
                        self.write("bot", text="We cannot take that.", metadata={"utter_action": rule["utter"]})
                if self.slots[slot] is not None:
                    return
                self.act(step.get("utter", f"utter_ask_{slot}"))
                yield step
        finally:
            self.write("flow_completed", flow_id="pattern_collect_information")


@contextmanager
def calm_server(*defects):
    """The stand-in's URL."""
    talks = {}

    def hear(sender, message):
        talks.setdefault(sender, Talk(defects)).hear(message["message"])
        return []

    def append(sender, events):
        for event in events:
            talks[sender].set(event["name"], event["value"])
        return {"events": talks[sender].events}

    answers = pro()
    answers["GET /domain"] = (200, _DOMAIN)
    answers["POST /webhooks/rest/webhook"] = (200, lambda _, message: hear(message["sender"], message))
    answers["POST /conversations/a/tracker/events"] = (200, append)
    answers[TRACKER] = (200, lambda sender, _: {"events": talks[sender].events})
    with standing_in(answers) as (url, _):
        yield url
