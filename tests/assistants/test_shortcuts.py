"""What makes Rasa quicker here changes no event."""

import shutil

from rasa_convsim.assistants.models import newest_model
from tests.support.suites import runs_of

_NEW_EACH_TIME = {"timestamp", "message_id"}


def steady(data):
    if isinstance(data, dict):
        return {key: steady(value) for key, value in data.items() if key not in _NEW_EACH_TIME}
    return [steady(item) for item in data] if isinstance(data, list | tuple) else data


def played(suite, **options):
    """Each run's events, and whether dask had a part in them."""
    from dask.callbacks import Callback

    graphs = []
    with Callback(start=graphs.append):
        runs = runs_of(suite.run(assertions_only=True, **options))
    return [steady(run.events) for run in runs], bool(graphs)


def test_an_unknown_version_keeps_dask_and_gives_the_same_events(suite, bank, tmp_path, monkeypatch):
    suite.samples()
    events, with_dask = played(suite)
    assert all(events) and not with_dask

    monkeypatch.setattr("rasa_convsim.assistants.driver.edition.KNOWN_VERSIONS", ())
    # Under another name the model is loaded anew.
    copy = shutil.copy(newest_model(bank / "models"), tmp_path / "copy.tar.gz")

    assert played(suite, model=copy) == (events, True)
