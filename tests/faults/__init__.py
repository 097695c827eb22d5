"""Hard to break: each fault is injected, and shows its outcome, its exit code, the runs kept and no process left.

This is the view from the command. The same faults are examined more closely, where they are handled, in:

| Fault                                       | Here                | More closely                                     |
|---------------------------------------------|---------------------|--------------------------------------------------|
| An action hangs, blocks, exits or floods    | test_actions        | assistants/test_hangs, test_crashes              |
| Conversations at once see nothing of others | test_actions        | assistants/test_crashes, test_contract           |
| A host or a worker is killed                | test_processes      | assistants/test_hosts                            |
| Ctrl-C or SIGTERM, at each stage            | test_signals        | assistants/test_process                          |
| The command is killed                       |                     | running/test_long_suites, assistants/test_hosts  |
| A provider or a server vanishes             | test_vanishing      | llm/test_asking, assistants/test_servers         |
| Duckling or an NLG server is down           |                     | assistants/test_outages                          |
| A full or read-only disk; a closed pipe     | test_disks          |                                                  |
| A corrupt model                             | test_damage         | assistants/test_connecting                       |
| A damaged result, baseline or recording     | test_damage         | llm/test_replaying                               |
| Keys and tokens                             | test_secrets        | llm/test_asking, test_replaying                  |

Faults that are not Rasa's concern meet a stand-in server, so that they cost no start of Rasa.
"""
