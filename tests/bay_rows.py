"""The spec that the tests of holdouts and of noise both start from."""

VERBS = "(go|move|drive|head|roll|race|walk|travel|navigate|proceed)"
SPEC = f"""
lists:
  bay: {{range: [50, 69], words: true}}
  phrase: [Hello there, "wait, please", good morning]
tools:
  go: {{args: {{bay: integer}}, sentences: ["{VERBS} to bay {{bay}}"]}}
  say: {{args: {{phrase: string}}, sentences: ["(please|kindly) (say|speak|announce) {{phrase}}"]}}
  lock: {{sentences: ["lock door -{{1..60}}.5"]}}
  dock: {{sentences: ["dock door -{{1..60}}.5"]}}
"""
