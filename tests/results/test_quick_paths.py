"""The quick ways to hide secrets and to write JSON give what the slow ones give."""

import json
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.results import ResultsFolder, Secrets
from rasa_convsim.values import Record

AWKWARD = st.text('ab"\\/\n\t\x00\x7f é\u2028😀')


class Note(Record):
    data: Any


@given(AWKWARD, AWKWARD, st.sampled_from(["", "\ud83d"]))
def test_a_secret_is_hidden_however_json_would_spell_it(middle, around, half_a_pair):
    secret = f"hunt{middle}er22"
    text, hidden = (f"{around}{each}{around}" for each in (secret, "${my_token}"))
    secrets = Secrets({"my_token": secret})

    assert secrets.hidden_in(Note(data=[half_a_pair, {"a": (text,)}])).data == [half_a_pair, {"a": (hidden,)}]
    assert secrets.hidden_in(Note(data={text: 1})).data == {hidden: 1}


@pytest.mark.parametrize("data", ['é"\n😀', "half \ud83d a pair", 1e-7, 10**30, {"a": [[], {}]}])
def test_what_is_saved_reads_back(tmp_path, data):
    ResultsFolder(tmp_path).save_summary(Note(data=data))

    assert json.loads((tmp_path / "summary.json").read_text(encoding="utf-8")) == {"data": data}
