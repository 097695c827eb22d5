"""The models that we suggest. A test holds them, and the examples in the manual, to litellm's list of retirements."""

PROVIDER = "openai"
SIMULATOR = "gpt-5.6-luna"
JUDGE = "gpt-5.6-terra"
