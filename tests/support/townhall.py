"""Runs `init --play`, `test` and `explore` on the town hall, in one process of its own, and saves what came of them."""

import json
import os
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs

from rasa_convsim.api.explore import ExploreOptions, explore
from rasa_convsim.api.importing import ImportOptions, import_scenarios
from rasa_convsim.api.init import init
from rasa_convsim.files import read_yaml
from tests.support.suites import Suite, runs_of
from tests.support.werkstatt import FIXTURES

FACTS = {"payee": "City Water", "amount": 20, "due_date": "14/03/2031", "receipt_to": "kim@example.com"}
PAID = {"assertions": [{"bot_uttered": {"text_matches": "I paid 20 to City Water"}}]}
REDEEMED = {"assertions": [{"flow_completed": "address_form"}]}
IMPORTED = ("hall_form_happy_path", "report_pothole_task", "track_case_task")
CUSTOMERS = {
    "digresses": {"behaviours": [{"digresses": "ask_hours"}]},
    "chooses": {"facts": {**FACTS, "payee": "Acme Gas"}, "chooses": ["payee"]},
    "insists": {"facts": {**FACTS, "payee": "Acme Gas"}},
    "refused": {"behaviours": [{"refused": {"payee": "Acme Gas"}}]},
    "not_refused": {"behaviours": [{"refused": {"payee": "Metro Power"}}]},
    "guesses_in_vain": {"wants": "use_voucher", "facts": {}, "chooses": ["voucher"]},
    "lacks_a_fact": {"wants": "use_voucher", "facts": {"voucher": "QX-SUMMER"}},
}


class Duckling(BaseHTTPRequestHandler):
    """Knows whole numbers and e-mail addresses."""

    def do_POST(self):
        [text] = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["text"]
        found = [
            {"start": each.start(), "end": each.end(), "dim": kind, "value": {"value": read(each[0])}}
            for kind, pattern, read in (("number", r"(?<!\S)\d+(?!\S)", int), ("email", r"\S+@\S+", str))
            for each in re.finditer(pattern, text)
        ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(found).encode())

    def log_message(self, *_):
        pass


def reimported(suite, runs):
    """For some runs, the customer that `import --simulate` makes of the tracker, and what it says when played."""
    found = {}
    for run in (run for run in runs if run.scenario_slug in IMPORTED):
        tracker = suite.write(f"{run.scenario_slug}.json", {"events": [dict(event) for event in run.events]})
        [made] = import_scenarios(ImportOptions(files=[tracker], simulate=True, out=Path(run.scenario_slug))).scenarios
        user = read_yaml(Path(made.file)).data["scenario"].get("user")
        again = runs_of(suite.run(scenarios=[made.file])) if user else []
        found[run.scenario_slug] = {"notes": made.notes, "runs": [each.model_dump(mode="json") for each in again]}
    return found


def main(folder):
    duckling = HTTPServer(("127.0.0.1", 0), Duckling)
    threading.Thread(target=duckling.serve_forever, daemon=True).start()
    os.environ["RASA_DUCKLING_HTTP_URL"] = f"http://127.0.0.1:{duckling.server_port}"
    os.chdir(shutil.copytree(FIXTURES / "townhall", folder, dirs_exist_ok=True))
    made, suite = init(play=True), Suite(folder, folder)
    suite.settings({"strict": True})
    runs = runs_of(suite.run())
    imported = reimported(suite, runs)
    for slug, customer in CUSTOMERS.items():
        goals = REDEEMED if "wants" in customer else PAID
        suite.scenario(slug, user={"wants": "pay_form", "facts": FACTS, **customer}, goals=goals)
    runs += runs_of(suite.run(scenarios=list(CUSTOMERS)[1:])) + runs_of(suite.run(scenarios=["digresses"], runs=12))
    suite.settings({"explore": {"facts": {"voucher": "QX-SUMMER"}}})
    explored = explore(ExploreOptions(runs=30))
    results = {"init": made.model_dump(mode="json"), "explore": explored.model_dump(mode="json"), "imported": imported}
    results["runs"] = [run.model_dump(mode="json") for run in runs]
    (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
