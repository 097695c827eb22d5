"""What would stop every conversation is named before a model is trained."""

import asyncio

import pytest

from rasa_convsim.assistants import Target, connect
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.project import Layout
from tests.assistants.services import refusing, serving


class TrainingBegins(Exception):
    pass


def notice_of_training(root, **target):
    def stop(notice):
        raise TrainingBegins(notice)

    async def attempt():
        async with connect(Layout.of(root), Target(**target), stop):
            pass

    with pytest.raises(TrainingBegins) as begun:
        asyncio.run(attempt())
    return str(begun.value)


def test_actions_that_cannot_be_imported_unless_none_will_run(untrained):
    (untrained / "actions" / "ledger.py").write_text("open('C:\\\\data\\\\ledger.db')\n")

    with pytest.raises(AssistantUnavailable, match=r"(?s)could not be imported.*ledger\.py"):
        notice_of_training(untrained)
    assert notice_of_training(untrained, stubs_only=True) == "Training a model"


def test_a_language_model_that_is_not_installed(untrained):
    (untrained / "config.yml").write_text("pipeline: [{name: SpacyNLP, model: xx_absent_md}]")

    with pytest.raises(AssistantUnavailable, match="spacy download xx_absent_md"):
        notice_of_training(untrained)


def test_duckling_that_is_down(untrained):
    with refusing() as down, serving("[]") as up:
        told = [notice_of_training(untrained, variables={"RASA_DUCKLING_HTTP_URL": url}) for url in (down, up)]

    assert f"Duckling does not answer at {down}" in told[0]
    assert told[1] == "Training a model"
