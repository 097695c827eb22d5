scenario:
  name: A customer who names the wrong account gets the other balance too
  type: edge_case
  tags: [balances, corrections]
  simulation_context: >
    Ask for your balance. When asked which account, say checking. Then say that you meant savings.
  user:
    wants: check_balance
    facts: {account: savings}
    behaviours:
      - corrects: {account: checking}
  goals:
    criteria:
      - The assistant gives the savings balance without making the customer start again
    assertions:
      - bot_uttered: {text_matches: 'checking account holds \$1,840\.25'}
      - slot_was_set: [{name: account, value: savings}]
      - bot_uttered: {text_matches: 'savings account holds \$12,300\.00'}
