scenario:
  name: The offline user is told the balance
  user:
    wants: check_balance
    opening: What's my savings balance?
    facts: {account: savings}
  goals:
    assertions:
      - bot_uttered: {text_matches: 'holds \$12'}
