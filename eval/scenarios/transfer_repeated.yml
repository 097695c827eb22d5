scenario:
  name: A customer who repeats themself still gets the right transfer
  type: edge_case
  tags: [transfers]
  simulation_context: >
    You want to send Bob 30 dollars over a poor connection. Give one detail at a time. Once, in place
    of an answer, send your previous message again. Then carry on and confirm.
  user:
    wants: transfer_money
    facts: {recipient: Bob, amount: 30, confirmed: true}
    behaviours:
      - repeats: 1
  goals:
    criteria:
      - The assistant takes the repeated message in its stride and makes exactly one transfer
    assertions:
      - flow_completed: {flow_id: transfer_form}
      - bot_uttered: {text_matches: 'I sent \$30\.00 to Bob'}
      - bot_did_not_utter: {utter_name: utter_default}
