scenario:
  name: A vague request is answered with a choice, not a guess
  type: edge_case
  tags: [balances, ambiguity]
  simulation_context: >
    You want the balance of your business account, but at first you only say that you need help with
    your money. Pick from what the assistant offers.
  user:
    wants: check_balance
    opening: [I need help with my money, "can you help me with my account?"]
    facts: {account: business}
  goals:
    criteria:
      - The assistant asks what the customer wants before it starts anything
    assertions:
      - sequencing:
          - action_executed: utter_money_options
          - flow_started: balance_form
          - flow_completed: balance_form
      - bot_uttered: {text_matches: 'business account holds \$5,675\.80'}
