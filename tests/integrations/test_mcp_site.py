import pytest

from rasa_convsim import UsageError
from rasa_convsim.integrations.mcp.site import Site
from rasa_convsim.running.environments import TargetOptions

OWN, OTHER = "http://127.0.0.1:5005", "http://127.0.0.1:6006"


def test_credentials_go_only_to_the_server_that_the_user_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = Site(tmp_path, TargetOptions(url=OWN))
    assert site.flags(OTHER)["url"] == OTHER

    (tmp_path / ".env").write_text("CONVSIM_TOKEN=open-sesame\n")

    assert site.flags(OWN)["url"] == OWN
    with pytest.raises(UsageError, match="credentials are set"):
        site.flags(OTHER)


@pytest.mark.parametrize("project", [None, "../other"])
def test_the_scenarios_of_a_folder_above_or_beside_are_not_taken_for_the_roots(tmp_path, monkeypatch, project):
    for folder in ("root", "other/eval/scenarios" if project else "eval/scenarios"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "root")
    site = Site(tmp_path.resolve() / "root", TargetOptions(project=project))

    with pytest.raises(UsageError, match=r"is outside .* --root"):
        site.eval_folder()
