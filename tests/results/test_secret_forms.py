"""What counts as a secret, and what stays readable."""

import pytest

from rasa_convsim.conversation import Message, Turn
from rasa_convsim.results import Secrets

NAMES = "api_key DB_PWD OPENAI_API_KEY_2 SECRET_KEY_BASE PGPASSWORD apiKey2 STRIPE_KEY_PROD GH_TOKEN_CI SMTP_PASS pwd"
NAMES += " SECRETKEY DBPASS DB_PASSWORT OPENAI_KEY_EU STRIPE_KEY_LIVE VAULT_SECRET_ID APP_SECRETS API_TOKENS HMAC_SALT"
OTHER_NAMES = "PWD OLDPWD TOKEN_URL max_tokens SSH_AUTH_SOCK PASSWORD_FILE TOKENIZERS_PARALLELISM AUTH_MODE KEYBOARD"
OTHER_NAMES += " BYPASS resenha salt prompt_tokens KEY_ID"


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("value", ["sk-1234", "x7", "tiger", 4821, "a long/pass+phrase", 'it\'s\\ "é"\nquoted'])
def test_a_secret_of_any_name_and_length_is_hidden_in_an_error(name, value):
    secrets = Secrets({name: value})

    assert secrets.hidden(f"LoginRefused: cannot use {value}.") == f"LoginRefused: cannot use ${{{name}}}."
    assert secrets.hidden(f"KeyError: {value!r}").replace("'", "") == f"KeyError: ${{{name}}}"
    assert secrets.hidden_in_error(f"{value} has expired") == f"${{{name}}} has expired"


@pytest.mark.parametrize("name", OTHER_NAMES.split())
def test_a_name_that_is_only_about_secrets_hides_nothing(name):
    assert Secrets({name: "some/value-1"}).hidden("Error: some/value-1") == "Error: some/value-1"


@pytest.mark.parametrize(
    ("settings", "quoted"),
    [
        ({"extra_headers": {"X-Gateway": "gw-77"}}, "gw-77"),
        ({"headers": {"Cookie": "theme=dark; sid=ab12cd"}}, "ab12cd"),
        ({"url": "https://ghp77x@example.test/repo"}, "ghp77x"),
        ({"url": "https://ghp77x:@example.test/repo"}, "ghp77x"),
        ({"url": "redis://:p%40ss1@db"}, "p@ss1"),
        ({"url": "https://me:pw1@db"}, "bWU6cHcx"),
        ({"dsn": "Server=db;Pwd=ab12;Database=bank"}, "ab12"),
        ({"dsn": "host=db password=ab12 dbname=bank"}, "ab12"),
        ({"account": '{"type": "robot", "private_key": "ab12"}'}, "ab12"),
    ],
)
def test_a_secret_within_a_setting_is_hidden_when_quoted_alone(settings, quoted):
    assert Secrets(settings).hidden(f"I saw {quoted} there").startswith("I saw ${")


@pytest.mark.parametrize("value", ["test", "rasa", "bank", "a", "1", "50", "1234", "true", "password", "sk-1"])
def test_ordinary_text_is_not_garbled(value):
    text = (
        "This is a test of the bank: send 50 to account 1234, true? I forgot my password. Ask about task-12.\n"
        'Run `rasa train`. Step 1 failed, at File "bank/test.py", line 50\n'
        "ValueError: not a number in eval/test.yml, the latest of 12345"
    )

    assert Secrets({"DB_PASSWORD": value, "headers": {"Accept": "eval/test.yml"}}).hidden(text) == text


@pytest.mark.parametrize("text", ["password={}", '"token": "{}"', "Bearer {}", "pg://me:{}@db", "API key given: {}"])
@pytest.mark.parametrize("value", ["test", "a", "42"])
def test_an_ordinary_word_is_hidden_where_a_secret_would_stand(text, value):
    assert Secrets({"DB_PWD": value}).hidden(text.format(value)) == text.format("${DB_PWD}")


def test_a_secret_is_hidden_where_a_message_was_cut_short_in_it():
    secrets = Secrets({"jwt": "eyJhbGciOiJIUzI1NiJ9.payload.signature"})

    assert secrets.hidden("bad: eyJhbGciOiJIUzI1N... (cut)") == "bad: ${jwt}... (cut)"


def test_a_password_that_the_user_typed_is_hidden_and_the_turn_keeps_its_shape():
    turn = Turn(number=1, user=Message(text="it is text"), slots={"password": "text"})

    hidden = Secrets(typed=[turn.slots]).hidden_in(turn)

    assert (hidden.user.text, hidden.slots) == ("it is ${password}", {"password": "${password}"})
