import pytest
from pydantic import ValidationError

from rasa_convsim.llm import ModelChoice, Usage


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ({"provider": "openai", "model": "gpt-4.1"}, "openai/gpt-4.1"),
        ({"provider": "openai", "model": "openai/gpt-4.1"}, "openai/gpt-4.1"),
        ({"provider": "azure", "model": "gpt-4.1", "deployment": "prod"}, "azure/prod"),
        ({"provider": "self-hosted", "model": "org/m", "api_base": "http://127.0.0.1"}, "hosted_vllm/org/m"),
        ({"model": "anthropic/claude"}, "anthropic/claude"),
    ],
)
def test_a_provider_and_model_become_a_litellm_name(written, name):
    assert ModelChoice(**written).arguments()["model"] == name


def test_other_keys_go_to_litellm_with_variables_filled_in(monkeypatch):
    monkeypatch.setenv("SOME_KEY", "abc")
    choice = ModelChoice(provider="openai", model="m", api_key="${SOME_KEY}", request_timeout=5, temperature=0)

    assert choice.arguments() == {"model": "openai/m", "api_key": "abc", "timeout": 5, "temperature": 0}


def test_a_key_is_not_sent_to_another_provider():
    choice = ModelChoice(provider="openai", model="m", api_key="abc")

    assert "api_key" not in choice.switched_to("anthropic/other").arguments()
    assert choice.switched_to("other").arguments()["api_key"] == "abc"


def test_streaming_is_refused():
    with pytest.raises(ValidationError, match="stream"):
        ModelChoice(provider="openai", model="m", stream=True)


def test_one_unknown_price_makes_the_sum_unknown():
    priced, unpriced = Usage(llm_calls=1, tokens=5, cost_usd=0.5), Usage(llm_calls=1, tokens=2, cost_usd=None)

    assert priced + priced == Usage(llm_calls=2, tokens=10, cost_usd=1.0)
    assert priced + unpriced == Usage(llm_calls=2, tokens=7, cost_usd=None)


@pytest.mark.parametrize("written", [{"timeout": "soon"}, {"timeout": 0}, {"num_retries": -1}, {"max_retries": True}])
def test_a_timeout_or_a_number_of_retries_must_be_one(written):
    with pytest.raises(ValidationError, match=f'"{next(iter(written))}" must be'):
        ModelChoice(model="m", **written)
