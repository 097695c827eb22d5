scenario:
  name: A script is told the balance
  steps:
    - user: What's my savings balance?
      assertions:
        - bot_uttered: {text_matches: 'holds \$12'}
