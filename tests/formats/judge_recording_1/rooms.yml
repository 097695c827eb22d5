scenario:
  name: Rooms and their price
  steps:
    - user: rooms
      criteria: [It offers a room]
    - user: price
  goals:
    criteria: [It gives the price, It explains the terms]
    reference: A room costs 90
    thresholds: {accuracy: 70}
    assertions:
      - generative_response_is_grounded: {threshold: 0.8, ground_truth: A room costs 90}
      - generative_response_is_relevant: {threshold: 0.7}
