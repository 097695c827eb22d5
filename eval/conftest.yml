convsim:
  project: eval/assistant

# With no model named here, the offline user plays from each scenario's `user:` data.
# Name one to have an LLM play from `simulation_context` instead.
# simulation:
#   llm:
#     provider: openai
#     model: gpt-5.6-luna

# With no model named here, criteria are reported as not judged and the assertions decide.
# evaluation:
#   llm:
#     provider: openai
#     model: gpt-5.6-terra
