scenario:
  name: A lost card is blocked once the customer confirms
  type: happy_path
  tags: [cards]
  simulation_context: >
    You left your credit card on a train and want it blocked. You still have your debit card.
  user:
    wants: block_card
    facts: {card: credit, block_confirmed: true}
  goals:
    criteria:
      - The assistant warns that blocking cannot be undone
      - The assistant says when a new card will arrive
    assertions:
      - sequencing:
          - slot_was_set: card
          - slot_was_set: block_confirmed
          - action_executed: action_block_card
      - bot_uttered: {text_matches: credit card ending in 9023 is blocked}
