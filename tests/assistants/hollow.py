"""Run as a project's Python: a real host, whose driver imports the actions but needs no Rasa and so starts at once."""

import importlib
import os
import sys
from concurrent.futures import Future

NOTHING = {"events": [], "crashes": [], "outage": None}
LOADED = {"model_id": "1", "rasa_version": "0", "engine": "open_source", "uses_llm": False, "code_hash": None}


class HollowDriver:
    """Answers a message with its value as an expression in the actions' module."""

    def __init__(self):
        self.conversations = set()

    def submit(self, request):
        reply = Future()
        if request.get("text") != "never":
            reply.set_result(getattr(self, request["op"])(request) or NOTHING)
        return reply

    def load(self, request):
        sys.path.insert(0, request["root"])
        self.actions = importlib.import_module("actions")
        custom = os.path.exists(os.path.join(request["root"], "components.py"))
        editable = [] if custom else [os.path.join(request["root"], "actions")]
        return {**LOADED, "editable": editable, "warnings": [], "domain_changes": []}

    def reimport(self, request):
        self.conversations.clear()
        try:
            self.actions = importlib.import_module("actions")
        except Exception as error:
            return {"error": str(error)}
        return {"changed": [], "loaded": {}}

    def open(self, request):
        self.conversations.add(request["conversation"])

    def send(self, request):
        if request["text"] == "stuck":
            return {**NOTHING, "outage": "stuck"}
        value = eval(request["text"], {**vars(self.actions), "os": os, "conversations": self.conversations})
        return {**NOTHING, "events": [{"name": "note", "value": value}]}

    def close(self, request):
        self.conversations.discard(request["conversation"])

    def shutdown(self, request):
        pass


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print("has Rasa")
    else:
        sys.path[0] = os.path.dirname(os.path.dirname(sys.argv[-1]))
        host = importlib.import_module("driver.host")
        host.Driver = HollowDriver
        host.main()
