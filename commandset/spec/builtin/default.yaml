# Its rows are fixed for every seed: the order of tools, sentences and alternatives is part of the result.
name: robot-commands
description: Short English commands for a warehouse robot, each paired with the JSON tool call that it means.
license: apache-2.0
language: en
personal_data: false
limitations:
  - Every command is lower-case English from a few fixed wordings, with no typos, number words or punctuation.
  - No row is negated, incomplete or off-topic, so a model trained on it answers any sentence with some call.

lists:
  bay: {range: [1, 60]}
  speed: {values: {slowly: 0.2, at half speed: 0.5, quickly: 0.8}}

rules:
  say: (say|please say|tell them)

tools:
  move_to:
    description: Drive to a numbered bay.
    args:
      bay: {type: integer, minimum: 1, description: The number of the bay.}
      speed: {type: number, minimum: 0, maximum: 1, default: 0.4, description: Share of top speed.}
    sentences:
      - "(go|move|drive|head|navigate) to bay {bay} [{speed}]"
    rows: 1000
  emergency_stop:
    description: Stop at once.
    role: stop
    sentences:
      - "(stop|halt|emergency stop|freeze) (|now|please|immediately)"
  get_battery:
    description: Report the battery's charge.
    sentences:
      - "(report battery|battery level|how much charge is left|check battery) (|please|now|again)"
  say:
    description: Say a phrase aloud.
    args:
      text: {type: string, description: What to say.}
    sentences:
      - {text: <say> hello, args: {text: hello}}
      - {text: <say> ready, args: {text: ready}}
      - {text: <say> done, args: {text: done}}
      - {text: <say> thanks, args: {text: thanks}}
      - {text: <say> goodbye, args: {text: goodbye}}
      - {text: <say> waiting, args: {text: waiting}}
      - {text: <say> finished, args: {text: finished}}
      - {text: <say> arrived, args: {text: arrived}}

sampling: shuffle
split: {method: shuffle, train: 0.8, val: 0.1, test: 0.1}
holdout:
  test_ood: {args: {bay: [56, 57, 58, 59, 60]}}
columns: [bay]
