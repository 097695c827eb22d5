import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rasa_convsim import UsageError
from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.writing import free_path, free_paths, yaml_text
from rasa_convsim.files import read_yaml

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
data = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@given(data, st.text())
@example(["no", "1e3", "0o7", "012", "12:30", "${HOME}", "2026-01-02", "a: b", "<<"], "two\nlines")
def test_what_is_written_reads_back_the_same(tmp_path_factory, value, comment):
    path = tmp_path_factory.getbasetemp() / "written.yml"
    path.write_text(yaml_text({"value": value}, comment), encoding="utf-8")

    assert read_yaml(path, expands=lambda _: True).data == {"value": value}


def test_a_file_is_never_overwritten(tmp_path):
    first = free_path(tmp_path, "../Pay Bob!")
    ScenarioDraft({"name": "mine"}).write(first)

    assert (first, free_path(tmp_path, "pay bob").name) == (tmp_path / "pay_bob.yml", "pay_bob_2.yml")
    with pytest.raises(UsageError, match="never overwritten"):
        ScenarioDraft({"name": "theirs"}).write(first)


def test_names_given_together_are_all_different(tmp_path):
    paths = free_paths(tmp_path, ["hi", "hi 3", "Hi!", "hi"], ["HI"])

    assert [path.stem for path in paths] == ["hi_2", "hi_3", "hi_4", "hi_5"]
