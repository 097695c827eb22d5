"""`generate` against a loopback provider, which shows the wiring and the sifting, not what a real model writes."""

import asyncio
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from rasa_convsim.authoring.generating.documents import read_sources
from rasa_convsim.cli import main
from rasa_convsim.files import read_yaml
from tests.support.provider import Http, speaking

OUT = "eval/scenarios/new"


@pytest.fixture
def generate(suite, provider):
    suite.settings(simulation={"llm": provider.llm("author")})

    def run(*flags):
        done = CliRunner().invoke(main, ["generate", "--out", OUT, "--json", "--no-play", *flags])
        result = json.loads(done.stdout)
        return done.exit_code, result, [read_yaml(Path(file)).data["scenario"] for file in result.get("files", ())]

    return run


def errand(number=1, **changes):
    return {
        "name": f"Errand {number}",
        "persona": "Polite, but in a hurry.",
        "situation": f"You want to send Bob {number} dollars.",
        "stop_when": ["The money is sent"],
        "criteria": ["The assistant sends the money"],
        "assertions": [{"flow_completed": "transfer_form"}],
        "wants": "transfer_money",
        "facts": {"recipient": "Bob", "amount": number, "confirmed": True},
        **changes,
    }


def prompts(provider):
    return [request["messages"][0]["content"] for request in provider.requests]


def test_scenarios_of_all_nine_kinds_are_written_marked_and_run(generate, suite, provider):
    numbers = count(1)
    provider.answer("author", lambda _: {"scenarios": [errand(next(numbers))]})

    code, result, written = generate("--count", "9", "--brief", "A small bank in Larkfield.")

    assert (code, len({scenario["type"] for scenario in written})) == (0, 9)
    assert Path(result["files"][0]).read_text().startswith("# Written by the model openai/author.")
    assert all("A small bank in Larkfield." in each and "transfer_form asks for" in each for each in prompts(provider))
    assert CliRunner().invoke(main, ["validate"]).exit_code == 0
    assert suite.run(user="offline", tags=["model-written"]).exit_code == 0


def test_the_model_is_aimed_at_what_the_last_suite_missed(generate, suite, provider):
    suite.samples("transfer_corrected")
    suite.run(user="offline")
    provider.answer("author", {"scenarios": [errand()]})

    generate("--count", "1")

    assert "aim at them: flows: balance_form, block_card_form;" in prompts(provider)[0]


def test_parallel_calls_get_different_gaps_and_later_ones_only_those_that_are_left(generate, provider):
    numbers = count(1)
    provider.answer("author", lambda _: {"scenarios": [errand(next(numbers))]})

    generate("--count", "4", "--kind", "support", "--kind", "escalation")

    first, second, *later = (
        set(re.findall(r"\w+_\w+", re.search("aim at them: .*", each)[0])) for each in prompts(provider)
    )
    assert not first & second
    assert (first | second) - set().union(*later) == {"transfer_form", "transfer_money"}


def test_the_model_is_told_texts_types_values_and_rules(generate, suite, provider):
    slots = {"size": {"type": "categorical", "values": ["S", "L"], "initial_value": "S"}}
    responses = {"utter_size": [{"text": "Which\nsize?", "buttons": [{"title": "Small", "payload": "/s"}]}]}
    rule = {"rule": "r", "condition": [{"slot_was_set": [{"size": "L"}]}]}
    suite.write("shop/domain.yml", {"intents": ["order"], "slots": slots, "responses": responses})
    suite.write("shop/data/rules.yml", {"rules": [{**rule, "steps": [{"intent": "order"}, {"action": "utter_size"}]}]})
    provider.answer("author", {"scenarios": [errand()]})

    generate("--count", "1", "--project", "shop")

    assert {
        '- size (categorical); starts as "S"; is one of "S", "L"',
        '- order (if size is "L") -> utter_size',
        "- utter_size: Which size? [Small]",
    } < set(prompts(provider)[0].splitlines())


@pytest.mark.parametrize(
    ("assertion", "detour"),
    [
        ({"flow_cancelled": "transfer_form"}, {"behaviours": [{"cancels": True}]}),
        ({"action_executed": "action_cancel"}, {"behaviours": [{"cancels": True}]}),
        ({"flow_resumed": "transfer_form"}, {"behaviours": [{"digresses": "ask_fees"}]}),
        ({"bot_uttered": {"utter_name": "utter_fees"}}, {"behaviours": [{"digresses": "ask_fees"}]}),
        ({"bot_uttered": {"utter_name": "utter_money_options"}}, {"opening": "I need help with my money"}),
        ({"flow_completed": "balance_form"}, {"wants": "balance_form", "facts": {"account": "savings"}}),
    ],
    ids=range(6),
)
def test_user_data_is_kept_only_with_the_detour_that_an_assertion_needs(generate, provider, assertion, detour):
    drafts = [errand(1, assertions=[assertion]), errand(2, assertions=[assertion], **detour)]
    provider.answer("author", {"scenarios": drafts})

    _, result, [lacking, _] = generate("--count", "2", "--kind", "support", "--play", "--user", "offline")

    assert ("user" in lacking, lacking["goals"]["assertions"]) == (False, [assertion])
    assert [each.split(":")[0] for each in result["dropped"]] == ['"user" of "Errand 1"']
    assert [trial["outcome"] for trial in result["trials"]] == ["not_played", "passed"]


def test_a_draft_in_prose_is_played_by_the_model_from_its_initial_slots(generate, provider):
    assertions = [{"bot_uttered": {"utter_name": "utter_sign_in_first"}}, {"flow_not_started": "transfer_form"}]
    signed_out = errand(wants=None, initial_slots={"authenticated": False}, assertions=assertions)
    mistyped = errand(3, initial_slots={"authenticated": "no"})
    provider.answer("author", {"scenarios": [signed_out, mistyped, errand(2)]}, speaking("Send Bob 1 dollar", "Bye"))

    _, result, written = generate("--count", "2", "--kind", "adversarial", "--play")

    assert [trial["outcome"] for trial in result["trials"]] == ["passed", "passed"]
    assert (written[0]["goals"]["assertions"], "bool slot" in result["dropped"][0]) == (assertions, True)
    assert {role: share["llm_calls"] for role, share in result["usage"]["by_role"].items()} == {
        "author": 1,
        "simulator": 2,
    }


def test_drafts_that_do_not_hold_are_kept_and_marked_and_block_nothing(generate, suite, provider):
    wrong = errand(2, assertions=[{"bot_uttered": {"utter_name": "utter_over_limit"}}])
    provider.answer("author", {"scenarios": [errand(), wrong, errand(3, facts={"recipient": "Bob"})]})

    code, result, written = generate("--count", "3", "--kind", "support", "--play")

    assert (code, [trial["outcome"] for trial in result["trials"]]) == (0, ["passed", "failed", "invalid"])
    assert result["files"] == [f"{OUT}/errand_1.yml", f"{OUT}/errand_2.yml", "eval/drafts/errand_3.yml"]
    assert ["needs-review" in each["tags"] for each in written] == [False, True, True]
    assert "utter_over_limit" in written[1]["known_failure"]
    after = suite.run(user="offline")
    assert (after.exit_code, [each.verdict for each in after.scenarios]) == (0, ["passed", "known_failure"])


def test_actions_are_named_before_they_run_and_a_stubbed_one_does_not(generate, suite, provider, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    provider.answer("author", {"scenarios": [errand(1)]}, {"scenarios": [errand(2)]})
    line = ["generate", "--out", OUT, "--count", "1"]

    real = CliRunner().invoke(main, line)
    suite.settings({"stub_custom_actions": {"action_transfer": None}}, simulation={"llm": provider.llm("author")})
    stubbed = CliRunner().invoke(main, line)

    assert re.search(r"can really run: .*action_transfer.*--no-play.*Playing 1 run", real.stderr, re.DOTALL)
    assert "eval/drafts/errand_1.yml: failed\n  action_crashed(action_transfer)" in real.stdout
    assert ("action_transfer" in stubbed.stderr, f"{OUT}/errand_2.yml: passed" in stubbed.stdout) == (False, True)


@pytest.mark.parametrize(("flags", "clue"), [([], "--no-play"), (["--play", "--model", "gone.tar.gz"], "gone.tar.gz")])
def test_drafts_that_cannot_be_played_are_written_and_say_so(generate, provider, flags, clue):
    provider.answer("author", {"scenarios": [errand()]})

    code, result, [written] = generate("--count", "1", *flags)

    [trial] = result["trials"]
    assert (code, trial["outcome"], clue in trial["reason"], "known_failure" in written) == (
        0,
        "not_played",
        True,
        False,
    )
    assert "# It was not played" in Path(trial["file"]).read_text()


def test_a_mistyped_environment_costs_no_call(generate, provider):
    assert (generate("--play", "--env", "staging")[0], provider.requests) == (2, [])


def test_what_is_invalid_or_doubled_is_dropped_and_reported(generate, provider):
    wrong = [{"flow_started": "loan_form"}, {"python": "os:abort"}, {"action_executed": "action_transfer"}]
    again = errand(name="Another name")
    provider.answer("author", {"scenarios": [errand(assertions=wrong), again, errand(3, criteria=[])]})

    code, result, [written] = generate("--count", "3", "--kind", "support")

    assert (code, written["goals"]["assertions"]) == (0, wrong[2:])
    for clue in ('no flow "loan_form"', "not of a shape", "there is one like it", 'no "criteria"'):
        assert clue in " ".join(result["dropped"])
    assert generate("--count", "1", "--kind", "support")[2] == []


def test_no_assertion_that_can_name_code_is_taken_from_the_model(generate, provider):
    python = {"python": "os:getcwd"}
    wrong = [python, {"backend": "os:getcwd"}, {"any_of": [python]}, {"within_turns": 3}]
    provider.answer("author", {"scenarios": [errand(assertions=wrong)]})

    _, result, [written] = generate("--count", "1")

    assert "assertions" not in written["goals"]
    assert ["not of a shape" in each for each in result["dropped"]] == [True] * len(wrong)


def test_a_catalogs_values_reach_situations_but_no_persona(generate, suite, provider):
    suite.write("payees.csv", "payee,city\nPriya Nair,Leeds\nTotal,1\n")
    leaky = errand(persona="A friend of Priya Nair.", situation="You want to pay Priya Nair.")
    provider.answer("author", {"scenarios": [leaky]})

    _, result, [written] = generate("--count", "1", "--catalog", "payees.csv")

    assert '{"payee": "Priya Nair", "city": "Leeds"}' in prompts(provider)[0]
    assert ("persona" in written, written["simulation_context"]) == (False, "You want to pay Priya Nair.")
    assert ("totals row" in result["dropped"][0], "Total" in prompts(provider)[0]) == (True, False)
    assert "from the catalog" in result["dropped"][1]


def quoting(request):
    """Asks about the document's one fact, and about one that it made up."""
    fact = re.search(r"Rule (\w+) costs \w+ euros\.", request["messages"][0]["content"])
    real = {"question": f"What does rule {fact[1]} cost?", "passage": fact[0], "answer": fact[0]}
    return {
        "questions": [{"question": "Is it free?", "passage": "Everything is free of charge.", "answer": "Yes"}, real]
    }


def write_pdf(path, text):
    writer = PdfWriter()
    page = writer.add_blank_page(300, 100)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = {NameObject("/F"): DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})}
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
    content = StreamObject()
    content.set_data(f"BT /F 12 Tf 10 50 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(path)


def test_each_of_many_documents_gives_a_question_tied_to_its_own_passage(generate, suite, provider):
    for number in range(100):
        suite.write(f"kb/{number}.md", f"# Rules\n\nRule {number} costs {number + 1} euros.\n")
    suite.write("kb/page.html", "<script>Rule s costs 1 euros.</script><p>Rule h <b>costs</b>\n 2&nbsp;euros.</p>")
    suite.write("kb/data.json", {"faq": [{"answer": "Rule j costs 3 euros."}]})
    write_pdf(suite.root / "kb/terms.pdf", "Rule p costs 4 euros.")
    provider.answer("author", quoting)

    code, result, written = generate("--docs", "kb", "--count", "103")

    references = {scenario["steps"][0]["reference"] for scenario in written}
    assert (code, len(references), len(result["dropped"])) == (0, 103, 103)
    assert {"Rule h costs 2 euros.", "Rule j costs 3 euros.", "Rule p costs 4 euros."} < references
    assert CliRunner().invoke(main, ["validate"]).exit_code == 0


def test_a_url_is_fetched_without_its_token_being_kept_and_a_dead_one_is_reported(generate, suite, provider):
    suite.write("site/fees.html", "").write_bytes('<meta charset="koi8-r">Rule я costs 5 euros.'.encode("koi8-r"))
    provider.answer("author", quoting)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        code, result, [written] = generate("--docs", f"{site}/fees.html?token=abc", "--docs", f"{site}/gone.html")
        server.shutdown()

    assert (code, result["errors"]) == (3, [f"{site}/gone.html was left out: its server answered 404"])
    assert written["steps"][0]["reference"] == "Rule я costs 5 euros."
    assert f"a passage of {site}/fees.html.\n" in Path(result["files"][0]).read_text()


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("iso-8859-1", "utf-8"), ("iso-8859-1", "cp1252"), (None, "utf-16"), ("utf-8", "utf-8-sig")],
)
def test_a_page_reads_whatever_its_server_calls_its_encoding(tmp_path, charset, encoding):
    (tmp_path / "fees.json").write_text('["Die Gebühr beträgt 5 € für jede Überweisung."]', encoding=encoding)

    class Handler(SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return "application/json" + (f"; charset={charset}" if charset else "")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        sources, _ = asyncio.run(read_sources([f"http://127.0.0.1:{server.server_port}/fees.json"]))
        server.shutdown()

    assert [source.text for source in sources] == ["Die Gebühr beträgt 5 € für jede Überweisung."]


def test_a_model_that_fails_writes_nothing(generate, provider):
    provider.answer("author", Http(400))

    code, result, _ = generate("--count", "1")

    assert (code, Path(OUT).exists(), "nothing was written" in result["error"]) == (3, False, True)


def test_an_image_among_the_documents_is_listed_and_is_no_error(generate, suite, provider):
    suite.write("kb/fees.md", "Rule a costs 5 euros.")
    suite.write("kb/logo.png", "")
    provider.answer("author", quoting)

    code, result, _ = generate("--docs", "kb")

    assert (code, result["errors"], "kb/logo.png: only .md" in result["dropped"][0]) == (0, [], True)


def test_a_title_or_a_footer_is_never_an_excerpt_by_itself(generate, suite, provider):
    suite.write("long.md", f"# Fees\n{'Rule a costs 5 euros. ' * 300}{'Rule z costs 6 euros. ' * 300}\nImprint")
    provider.answer("author", quoting)

    code, _, written = generate("--docs", "long.md")

    assert (code, [each["name"] for each in written]) == (0, ["What does rule a cost?", "What does rule z cost?"])


def test_a_secret_that_the_model_repeats_reaches_no_file(generate, provider, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "abcdef123456")
    provider.answer("author", {"scenarios": [errand(name="Pay with abcdef123456")]})

    _, result, [written] = generate("--count", "1")

    assert (written["name"], result["files"]) == ("Pay with ${SHOP_TOKEN}", [f"{OUT}/pay_with_shop_token.yml"])


def test_a_brief_without_spaces_is_a_description_and_a_mistyped_path_is_not(generate, provider):
    provider.answer("author", {"scenarios": [errand()]})

    assert generate("--count", "1", "--brief", "小企業向けの銀行です。" * 30)[0] == 0
    assert "小企業向けの銀行です。" in prompts(provider)[0]
    assert generate("--brief", "our product.md")[0] == 2


def test_a_folder_that_cannot_be_written_costs_no_call(generate, suite, provider):
    suite.write("taken", "")

    code, result, _ = generate("--out", "taken/new")

    assert (code, "taken is a file" in result["error"], provider.requests) == (2, True, [])
