# A commandset spec. Preview it with `commandset show FILE`, build it with `commandset build FILE -o DIR`.
name: delivery-robot
description: Commands for a robot that carries things between rooms.
language: en            # for the card, and for number words
# license: cc-by-4.0    # the card claims no licence until you name one

# Sentences use:  (a|b) one of   [optional]   <rule>   {list}   {list:argument}   (a;b) any order
# Put a sentence in quotes when it starts with [ or {.
rules:
  please: (please|could you|can you)

lists:
  room: {range: [1, 40], words: true}           # 12 and "twelve"; the call gets the integer
  pace: {values: {slowly: 0.2, quickly: 0.8}}   # what is said: what the call gets
  item:
    values: [the mail, a coffee, some water, fresh towels, the keys, a blanket, the laundry, two pillows,
      a charger, the menu, some ice, a kettle]

tools:
  go_to:
    description: Drive to a room.
    args:                                       # a JSON Schema for each, in the order that targets use
      room: {type: integer, minimum: 1, maximum: 40}
      speed: {type: number, default: 0.5}
    sentences:
      - "[<please>] (go|drive|head) to room {room} [{pace:speed}]"
      - {text: "(hurry|rush) to room {room}", args: {speed: 0.8}}
      # Whole sentences that are never trained on show how a model copes with other wordings.
      - {text: "(make your way|get yourself) to room {room}", split: test_phrasing, weight: 0.1}
      - {text: "you are (expected|wanted) at room {room}", split: test_phrasing, weight: 0.1}
    rows: 600                                   # exactly this many; leave it out to get them all
  deliver:
    description: Carry something to a room.
    args:
      item: {type: string}                      # no `enum`, so it is open: any words may stand there
      room: {type: integer, minimum: 1, maximum: 40}
    sentences:
      - "[<please>] (bring|take|deliver) {item} to room {room}"
      - "room {room} (needs|wants) {item}"
      - {text: "drop {item} off at room {room}", split: test_phrasing, weight: 0.1}
      - {text: "the guest in room {room} asked for {item}", split: test_phrasing, weight: 0.1}
    rows: 600
  stop:
    description: Stop at once.
    role: stop
    sentences:
      - "[<please>] (stop|halt|freeze|wait|stand still) [now|there|right now|moving]"
      - {text: "(that is|that's) far enough [now]", split: test_phrasing, weight: 0.1}
  none:                                         # without it, a model acts on everything that it hears
    description: Do nothing.
    sentences:
      - "(don't|do not|never) (go|drive) to room {room}"
      - "(i like|who took|we are out of) {item}"
      - "(hello|good morning|thanks|nice weather today)"
      - {text: "room {room} (checked out|was noisy) (yesterday|last night)", split: test_phrasing, weight: 0.1}
    rows: 300

# Real commands, in files beside this one:
# files:
#   - path: logged.csv
#   - {path: field.jsonl, split: test_field}    # kept for testing; no twin of it is trained on

sequences: {steps: [2, 3]}                      # commands joined into one, with a list of calls as the target
widen: true                                     # more training rows: other wordings and values, chatter, stops

split: {method: stable, train: 0.8, val: 0.1, test: 0.1}
holdout:
  test_ood: {args: {room: [17, 28, 33]}}        # values that no other split has
  test_values: {args: {item: [a blanket, the menu]}}
noise: {typos: 0.05, case: 0.2, punctuation: 0.2}
columns: [room]                                 # arguments that also get a column of their own
