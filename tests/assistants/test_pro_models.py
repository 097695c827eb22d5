"""When a model of Rasa Pro no longer matches its project. The archives are made here, laid out as Rasa's are."""

import asyncio
import io
import json
import sys
import tarfile

import pytest

from rasa_convsim.assistants.models import changed_since, model_name
from rasa_convsim.assistants.training import train
from rasa_convsim.project import Layout
from tests.project.test_pro_projects import CALM, MANTLE, read

CONFIG = """
pipeline: [{name: CompactLLMCommandGenerator, prompt_template: prompts/commands.jinja2}]
policies: [{name: EnterpriseSearchPolicy}]
"""
SEARCHING = {**CALM, "config.yml": CONFIG, "prompts/commands.jinja2": "Be brief.", "docs/a/fees.txt": "Fees:\n3 euros"}
HOOKED = {**MANTLE, "hooks.py": "", "lib/post.py": "", "references/fees.md": "3 euros"}
PACKED = {
    "calm": {
        "components/generator/command_prompt.jinja2": "Be brief.",
        "components/search/store.json": json.dumps({"texts": ["Fees:\n3 euros"]}),
    },
    "mantle": {f"mantle_snapshot/{name}": text for name, text in {**HOOKED, "skills_index/store.json": ""}.items()},
}


@pytest.mark.parametrize(
    ("engine", "file", "stale"),
    [
        ("calm", "prompts/commands.jinja2", True),
        ("calm", "docs/a/fees.txt", True),
        ("calm", "docs/new.txt", True),
        ("calm", "docs/README.md", False),
        ("calm", "prompts/unused.jinja2", False),
        *(("mantle", name, True) for name in (*HOOKED, "tools/new.py", "hooks/new.py")),
        ("mantle", "skills/returns/__pycache__/tools.pyc", False),
        ("mantle", "README.md", False),
    ],
)
def test_a_model_is_stale_once_a_file_in_it_has_changed(tmp_path, engine, file, stale):
    layout = read(tmp_path, SEARCHING if engine == "calm" else HOOKED).layout
    ours, rasas = tmp_path / model_name(layout), tmp_path / "from-rasa-train.tar.gz"
    with tarfile.open(rasas, "w:gz") as archive:
        for name, text in PACKED[engine].items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    assert [changed_since(each, layout) for each in (ours, rasas)] == [None, None]

    read(tmp_path, {file: "other: {}"})

    assert [bool(changed_since(each, layout)) for each in (ours, rasas)] == [stale, stale]


def test_mantle_is_trained_without_a_config(tmp_path):
    python = tmp_path / "python"
    python.write_text(
        f"#!{sys.executable}\nimport pathlib, sys\noptions = dict(zip(sys.argv, sys.argv[1:]))\n"
        "pathlib.Path(options['--out'], options['--fixed-model-name']).write_text(' '.join(sys.argv[4::2]))"
    )
    python.chmod(0o755)
    read(tmp_path, MANTLE)

    model = asyncio.run(train(Layout.of(tmp_path), tmp_path / "models", str(python)))

    assert model.name == model_name(Layout.of(tmp_path))
    assert model.read_text().split()[::2] == ["train", model.name]
