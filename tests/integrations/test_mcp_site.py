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
