scenario:
  name: A balance that was never right
  steps:
    - user: What's my savings balance?
      assertions:
        - bot_uttered: {text_matches: 'holds \$99'}
