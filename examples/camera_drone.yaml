# An inspection drone, in English. The sentences are model-written.
name: camera-drone
description: Spoken commands for a camera drone that inspects buildings.
license: apache-2.0
language: en
personal_data: false

rules:
  ask: (please|now|okay|drone,)
  metres: (metres|meters|m)

lists:
  height: {range: [2, 120], words: true, spellings: [{"-": " "}]}
  degrees: {range: [15, 180], step: 15, words: true}
  zoom: {range: [1.5, 5], step: 0.5}
  direction:
    values:
      - {in: "([to the] left|anticlockwise)", out: left}
      - {in: "([to the] right|clockwise)", out: right}
  subject: [the roof, the gutter, the chimney, the north wall, the solar panels, the antenna]

tools:
  climb_to:
    description: Change altitude.
    args:
      height: {type: integer, minimum: 2, maximum: 120, description: Metres above the take-off point.}
    sentences:
      - "[<ask>] (climb|go|fly|rise|descend|drop) to {height} <metres>"
      - "[set] (altitude|height) [to] {height} [<metres>]"
    rows: 1500
  turn:
    description: Turn on the spot.
    args:
      direction: {type: string, enum: [left, right]}
      degrees: {type: integer, default: 90}
    sentences:
      - "[<ask>] (turn|rotate|yaw) ({direction};[{degrees} degrees])"
      - {text: "[<ask>] turn around", args: {direction: right, degrees: 180}}
    rows: 1000
  photograph:
    description: Take a picture.
    args:
      subject: {type: string, optional: true}
      zoom: {type: number, default: 1.0}
    sentences:
      - "[<ask>] (take|get|grab) a (photo|picture|shot) [of {subject}] [at {zoom}x zoom]"
    rows: 800
  land:
    description: Land at once.
    sentences:
      - "[<ask>] (land|touch down|come down|set down) [now|here|right away]"
  none:
    description: Do nothing.
    sentences:
      - "(don't|do not) (land|come down|turn {direction}|climb to {height} <metres>)"
      - "{subject} (looks fine|is {height} <metres> up|was fixed last year)"
    rows: 600

holdout:
  test_ood: {args: {height: [37, 64, 108]}}
  test_phrasing: {phrasings: 0.1}
noise: {typos: 0.05, case: 0.2, punctuation: 0.2}
columns: [height]
