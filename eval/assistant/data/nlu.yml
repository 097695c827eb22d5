version: "3.1"

nlu:
  - intent: transfer_money
    examples: |
      - I want to send money
      - I'd like to make a transfer
      - can I transfer some money?
      - I need to pay someone
      - send money
      - make a payment
      - help me send some money to a friend
      - I need to pay [Bob](recipient)
      - I want to send money to [Alice](recipient)
      - can you make a transfer to [Carlos](recipient)?
      - please pay [Dana](recipient) for me
      - I want to send [50](amount) dollars
      - I'd like to transfer $[200](amount)
      - I need to make a payment of [75](amount)
      - send [50](amount) to [Bob](recipient)
      - please transfer $[120.50](amount) to [Priya](recipient)
      - pay [Alice](recipient) [30](amount) dollars
      - I want to send [Carlos](recipient) $[15](amount)
      - I owe [Dana](recipient) [40](amount) dollars, can you send it?

  - intent: check_balance
    examples: |
      - what's my balance?
      - I'd like to check my balance
      - how much money do I have?
      - show me my account balance
      - balance please
      - how much is left in my account?
      - what's my [savings](account) balance?
      - how much is in my [checking](account) account?
      - check the balance of my [business](account) account
      - how much money do I have in [savings](account)?
      - show me my [everyday]{"entity": "account", "value": "checking"} balance

  - intent: block_card
    examples: |
      - I want to block my card
      - I lost my card
      - my card was stolen
      - please freeze my card
      - block a card
      - I can't find my card, can you lock it?
      - I need to cancel my card
      - block my [debit](card) card
      - I lost my [credit](card) card
      - someone stole my [debit](card) card
      - please freeze my [credit](card) card

  - intent: money_help
    examples: |
      - I need help with my money
      - can you help me with my account?
      - I have some banking to do
      - I need to sort out my finances
      - it's about my money
      - what can you do?
      - I need some help
      - help

  - intent: inform
    examples: |
      - [Alice](recipient)
      - [Bob](recipient)
      - [Carlos](recipient)
      - [Dana](recipient)
      - [Priya](recipient)
      - to [Carlos](recipient)
      - to [Dana](recipient)
      - to [Priya](recipient)
      - it's for [Alice](recipient)
      - [Bob](recipient), please
      - my friend [Dana](recipient)
      - [5](amount)
      - [50](amount)
      - [19.99](amount)
      - $[200](amount)
      - [75](amount) dollars
      - [20](amount), please
      - let's say [100](amount)
      - [checking](account)
      - [savings](account)
      - [business](account)
      - [everyday]{"entity": "account", "value": "checking"}
      - [rainy day]{"entity": "account", "value": "savings"}
      - [company]{"entity": "account", "value": "business"}
      - the [checking](account) account
      - the [company]{"entity": "account", "value": "business"} account
      - the [savings](account) one
      - the [everyday]{"entity": "account", "value": "checking"} one
      - [business](account), please
      - [debit](card)
      - [credit](card)
      - the [debit](card) one
      - the [credit](card) card
      - the [debit](card) card
      - [credit](card) card, please
      - [debit](card) card, please

  - intent: correct
    examples: |
      - actually, make it [50](amount)
      - sorry, I meant [20](amount) dollars
      - no, change the amount to $[75](amount)
      - wait, it should be [100](amount) instead
      - no, make that [30](amount)
      - no, I meant [Bob](recipient)
      - actually, it should go to [Alice](recipient) instead
      - sorry, wrong person, I meant [Carlos](recipient)
      - wait, change the recipient to [Dana](recipient)
      - sorry, I meant [savings](account)
      - actually, I meant my [checking](account) account
      - no, the [business](account) account instead
      - sorry, I meant my [credit](card) card
      - actually, make that the [debit](card) card instead
      - no, wrong one, I meant [credit](card)

  - intent: affirm
    examples: |
      - yes
      - yes please
      - yes, go ahead
      - yes, that's right
      - yes, send it
      - yes, block it
      - yeah
      - yep
      - sure
      - ok
      - okay, do it
      - I confirm

  - intent: deny
    examples: |
      - no
      - no thanks
      - no, thank you
      - no, don't
      - no, don't do that
      - no, better not
      - nope
      - nah
      - not now
      - definitely not

  - intent: cancel
    examples: |
      - cancel
      - cancel that
      - please cancel this
      - I want to cancel
      - stop
      - stop, please
      - quit
      - never mind
      - never mind, forget it
      - forget about it
      - I changed my mind, cancel it

  - intent: ask_fees
    examples: |
      - what are the fees?
      - is there a fee?
      - is there a fee for this?
      - what does a transfer cost?
      - how much does it cost to send money?
      - what would it cost me?
      - do you charge for transfers?
      - will I be charged anything?
      - wait, is this free?

  - intent: ask_limits
    examples: |
      - is there a limit?
      - what's the transfer limit?
      - what is the most I can send?
      - is there a maximum amount?
      - what are my limits?
      - what's the maximum for one payment?

  - intent: ask_hours
    examples: |
      - when are you open?
      - what are your opening hours?
      - what time do you close?
      - are you open on Saturdays?
      - when does the branch open?
      - opening hours

  - intent: ask_branch
    examples: |
      - where is your branch?
      - where is the nearest branch?
      - show me the branch on a map
      - where can I find you?
      - what's your address?
      - where are you located?

  - intent: ask_human
    examples: |
      - I want to talk to a person
      - can I speak to a human?
      - put me through to an agent
      - how do I contact customer service?
      - how can I call you?
      - let me speak to someone

  - intent: greet
    examples: |
      - hi
      - hi there
      - hello
      - hello there
      - hey
      - good morning
      - good evening

  - intent: thanks
    examples: |
      - thanks
      - thank you
      - thanks a lot
      - great, thanks
      - thank you very much
      - much appreciated

  - intent: goodbye
    examples: |
      - bye
      - goodbye
      - bye for now
      - see you later
      - that's all, bye
      - have a good day

  - intent: small_talk
    examples: |
      - how are you?
      - how is your day going?
      - are you a robot?
      - are you a bot?
      - nice weather today
      - tell me a joke
      - what's your name?
      - do you like football?

  # Takes in the sign and the separators, so that the validator sees "-5" and "1,250.00" whole.
  # Leaves out the old amount in "50, not 500" and "50 instead of 500".
  - regex: amount
    examples: |
      - (?<!not )(?<!not \$)(?<!instead of )(?<!instead of \$)(?<![\w.])(?<!\d,)(?:-\$?)?\d+(?:[.,]\d+)*(?!\w|[.,]\d)

  - lookup: recipient
    examples: |
      - Alice
      - Bob
      - Carlos
      - Dana
      - Priya

  - lookup: account
    examples: |
      - checking
      - savings
      - business
      - everyday
      - rainy day
      - company

  - lookup: card
    examples: |
      - debit
      - credit

  - synonym: checking
    examples: |
      - everyday

  - synonym: savings
    examples: |
      - rainy day

  - synonym: business
    examples: |
      - company
