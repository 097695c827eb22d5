scenario:
  name: The account is debited by the amount that was sent
  type: happy_path
  tags: [transfers]
  simulation_context: >
    You want to send Dana 50 dollars. Answer each question, then confirm.
  user:
    wants: transfer_money
    facts: {recipient: Dana, amount: 50, confirmed: true}
  goals:
    assertions:
      - bot_uttered: {text_matches: 'I sent \$50\.00 to Dana'}
      - backend: {function: "actions.ledger:checking_balance", fell_by: 50, per_run: true}
