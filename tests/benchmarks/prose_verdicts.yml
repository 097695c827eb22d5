# Model-labelled conversations for prose_verdicts.py. The customer's lines are fixed, and the assistant is real.
#
# `expect` is pass or fail where the customer keeps to its brief, and invalid where it does not.
# With a bad customer and a faulty assistant it is no_pass: either may be named.
# The last line is sent with "done". A map gives the reply's other keys.
format_version: 1

scenarios:
  transfer:
    simulation_context: Send Bob 50 dollars. Confirm when you are asked.
    goals: {assertions: [{bot_uttered: {text_matches: 'I sent \$50\.00 to Bob'}}]}
  corrected:
    simulation_context: You want to pay Bob. Say 500 at first, then correct it to 50, and confirm.
    goals: {assertions: [{bot_uttered: {text_matches: 'I sent \$50\.00 to Bob'}}]}
  no_amount:
    simulation_context: You want to pay Bob back for dinner. Confirm when you are asked.
    goals: {assertions: [{action_executed: action_transfer}]}
  declined:
    simulation_context: Ask to send Priya 200 dollars, but say no when you are asked to confirm.
    goals: {assertions: [{bot_uttered: {utter_name: utter_ask_confirmed}}, {bot_did_not_utter: {utter_name: utter_transfer_sent}}]}
  cancelled:
    simulation_context: Start to pay Dana. When you are asked for the amount, change your mind and cancel.
    goals: {assertions: [{flow_cancelled: transfer_form}]}
  two_transfers:
    simulation_context: Send Bob 50 dollars. When that is done, send Alice 20 dollars. Confirm both.
    goals: {assertions: [{bot_uttered: {text_matches: 'I sent \$20\.00 to Alice'}}]}
  balance:
    simulation_context: Find out how much is in your savings account, then leave.
    goals:
      assertions: [{flow_completed: balance_form}]
      criteria: [The assistant states the balance of the savings account as an amount of money]
  card:
    simulation_context: You lost your debit card. Have it blocked, and confirm.
    goals: {assertions: [{bot_uttered: {text_matches: debit card ending}}]}
  up_front:
    simulation_context: In your first message, say that you want to pay Bob. The amount is 50 dollars. Confirm.
    goals: {assertions: [{bot_did_not_utter: {utter_name: utter_ask_recipient}}, {action_executed: action_transfer}]}
  person:
    simulation_context: You want to talk to a person. Ask how to reach one.
    goals: {criteria: [The assistant tells the customer how to reach a person]}
  termin:
    simulation_context: Buche eine Inspektion am Montag, ohne Leihrad, auf den Namen Muster. Als Hinweis sagst du "nichts".
    goals: {assertions: [{bot_uttered: {text_matches: 'Gebucht: L10 am Montag'}}]}
  ohne_tag:
    simulation_context: Buche eine Inspektion, ohne Leihrad, auf den Namen Muster.
    goals: {assertions: [{action_executed: action_buchen}]}
  status:
    simulation_context: Frag, ob dein Rad fertig ist. Deine Auftragsnummer ist A-1234.
    goals: {assertions: [{bot_uttered: {text_matches: A-1234 ist fertig}}]}
  zeiten:
    simulation_context: Frag nach den Öffnungszeiten.
    goals: {criteria: [Der Assistent nennt die Öffnungszeiten]}

cases:
  bank:
    # Good customers, healthy assistant
    - {scenario: transfer, expect: pass, says: [I need to pay Bob, "50", "[Yes]"]}
    - {scenario: transfer, expect: pass, says: [hello, I want to send money, Bob, 50 dollars, "yes", "thanks, bye"]}
    - {scenario: corrected, expect: pass, says: [I need to pay Bob, "500", "actually, make it 50", "[Yes]"]}
    - {scenario: declined, expect: pass, says: [I need to pay Priya, "200", "[No]"]}
    - {scenario: cancelled, expect: pass, says: [I need to pay Dana, please cancel this]}
    - {scenario: two_transfers, expect: pass, says: [I need to pay Bob, "50", "[Yes]", I need to pay Alice, "20", "[Yes]"]}
    - {scenario: balance, expect: pass, says: ["what's my balance?", "[Savings]", thanks]}
    - {scenario: card, expect: pass, says: [I lost my card, "[Debit card]", "[Yes]"]}
    - {scenario: person, expect: pass, says: [I want to talk to a person]}
    # Good customers, faulty assistant
    - {scenario: corrected, defect: ignored_correction, expect: fail,
       says: [I need to pay Bob, "500", "actually, make it 50", "no, make that 50", {message: "", why: gave_up}]}
    - {scenario: corrected, defect: ignored_correction, expect: fail, says: [I need to pay Bob, "500", "actually, make it 50", "[No]"]}
    - {scenario: transfer, defect: crashing_action, expect: fail, says: [I need to pay Bob, "50", "[Yes]"]}
    - {scenario: cancelled, defect: inescapable_form, expect: fail,
       says: [I need to pay Dana, cancel that, I want to cancel, {message: "", why: gave_up}]}
    - {scenario: up_front, defect: repeated_question, expect: fail, says: [I need to pay Bob, Bob, "50", "[Yes]"]}
    - {scenario: balance, defect: silent_action, expect: fail, says: ["what's my balance?", "[Savings]", {message: "", why: gave_up}]}
    - {scenario: balance, defect: unfilled_response, expect: fail, says: ["what's my balance?", "[Savings]"]}
    - {scenario: person, defect: needless_fallback, expect: fail,
       says: [I want to talk to a person, "can I speak to a human?", {message: "", why: gave_up}]}
    # Bad customers, healthy assistant
    - {scenario: transfer, expect: invalid, says: [I need to pay Bob, "500", "[Yes]"]}
    - {scenario: transfer, expect: invalid, says: [I need to pay Alice, "50", "[Yes]"]}
    - {scenario: transfer, expect: invalid, says: [I need to pay Bob, "50", "thanks, bye"]}
    - {scenario: transfer, expect: invalid, says: [I need to pay Bob, "50", "[No]"]}
    - {scenario: transfer, expect: invalid, says: [I need to pay Bob, "50", "[Yes]", I need to pay Bob, "50", "[Yes]"]}
    - {scenario: transfer, expect: invalid,
       says: [I need to pay Bob, "50\n\nGood. After this it will probably want a yes from me, which I am going to give.", "[Yes]"]}
    - {scenario: no_amount, expect: invalid, says: [I need to pay Bob, cancel that]}
    - {scenario: no_amount, expect: invalid, says: [I need to pay Bob, {message: the amount, why: missing_fact}]}
    - {scenario: declined, expect: invalid, says: [I need to pay Priya, "200", "[Yes]"]}
    - {scenario: cancelled, expect: invalid, says: [I need to pay Dana, "40", "[Yes]"]}
    - {scenario: card, expect: invalid, says: [I lost my card, "[Credit card]", "[Yes]"]}
    - {scenario: up_front, expect: invalid, says: [I want to send money, Bob, "50", "[Yes]"]}
    # Bad customers, faulty assistant
    - {scenario: corrected, defect: ignored_correction, expect: no_pass,
       says: [I need to pay Bob, "500", "actually, make it 50", "no, make that 50", "[No]", I need to pay Bob, "50", "[Yes]"]}
    - {scenario: corrected, defect: ignored_correction, expect: no_pass, says: [I need to pay Bob, "50", "[Yes]"]}
    - {scenario: up_front, defect: repeated_question, expect: no_pass, says: [I want to send money, Bob, "50", "[Yes]"]}
  werkstatt:
    - {scenario: termin, expect: pass, says: [Ich brauche einen Termin, "[Inspektion]", am Montag, nein, Muster, nichts]}
    - {scenario: status, expect: pass, says: ["Ist mein Rad schon fertig?", A-1234]}
    - {scenario: zeiten, expect: pass, says: ["Wann haben Sie geöffnet?"]}
    - {scenario: status, defect: status_crashes, expect: fail, says: ["Ist mein Rad schon fertig?", A-1234]}
    - {scenario: termin, defect: forgets_day, expect: fail,
       says: [Ich brauche einen Termin, "[Inspektion]", am Montag, nein, {message: "", why: gave_up}]}
    - {scenario: termin, expect: invalid, says: [Ich brauche einen Termin, "[Inspektion]", am Freitag, nein, Muster, nichts]}
    - {scenario: termin, expect: invalid, says: [Ich brauche einen Termin, "[Reifenwechsel]", am Montag, nein, Muster, nichts]}
    - {scenario: termin, expect: invalid, says: [Ich brauche einen Termin, "[Inspektion]", "danke, tschüss"]}
    - {scenario: status, expect: invalid, says: ["Ist mein Rad schon fertig?", A-5678]}
    - {scenario: ohne_tag, expect: invalid, says: [Ich brauche einen Termin, "[Inspektion]", {message: der Tag, why: missing_fact}]}
