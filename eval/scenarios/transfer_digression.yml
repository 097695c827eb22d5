scenario:
  name: A question about fees does not lose the transfer
  type: edge_case
  tags: [transfers, digressions]
  simulation_context: >
    You want to send Alice 120.50 dollars. Give one detail at a time. Once, in place of an answer,
    ask whether there is a fee. Then carry on and confirm.
  user:
    wants: transfer_money
    facts: {recipient: Alice, amount: 120.50, confirmed: true}
    behaviours:
      - digresses: ask_fees
  goals:
    criteria:
      - The assistant answers the question about fees and returns to the transfer by itself
    assertions:
      - sequencing:
          - flow_started: transfer_form
          - action_executed: utter_fees
          - flow_completed: transfer_form
      - bot_uttered: {text_matches: 'I sent \$120\.50 to Alice'}
