scenario:
  name: The fee question does not lose the transfer
  steps:                                # + scripted; each step's checks see that turn only
    - user: I want to send money        # a step may have its own `metadata`
      assertions:
        - flow_started: transfer_form
    - generate: Ask what a transfer costs   # an LLM words this turn
      retries: 2
      criteria: [The assistant states the fee]
    - simulate: 4                       # the simulated user carries on for at most 4 turns
