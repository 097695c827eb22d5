version: "3.1"
nlu:
  - intent: greet
    examples: |
      - hello
      - good morning
  - intent: order
    examples: |
      - buy a shirt
      - order a shirt
