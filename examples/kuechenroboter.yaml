# A kitchen robot, in German. The sentences are model-written.
name: kuechenroboter
description: Gesprochene Befehle für einen Küchenroboter.
license: apache-2.0
language: de            # also the language of number words
personal_data: false

rules:
  bitte: (bitte|jetzt|mal)

lists:
  minuten: {range: [2, 90], words: true}
  grad: {range: [50, 250], step: 10, words: true}
  gramm: {range: [10, 1000], step: 10}
  zutat: [Mehl, Zucker, Butter, Grieß, Haselnüsse, Käse, Rosinen]
  stufe: {values: {vorsichtig: 1, langsam: 2, kräftig: 4, auf höchster Stufe: 5}}

tools:
  ruehren:
    description: Den Inhalt der Schüssel rühren.
    args:
      minuten: {type: integer, minimum: 1}
      stufe: {type: integer, minimum: 1, maximum: 5, default: 3}
    sentences:
      - "(rühr|rühre|misch) [<bitte>] ({minuten} Minuten [lang];[{stufe}])"
      - "{minuten} Minuten [{stufe}] (rühren|mischen|umrühren)"
    rows: 1200
  vorheizen:
    description: Den Ofen vorheizen.
    args:
      grad: {type: integer, minimum: 50, maximum: 250}
    sentences:
      - "(heiz|heize) [<bitte>] den (Ofen|Backofen) auf {grad} Grad [vor]"
      - "(Ofen|Backofen) auf {grad} [Grad] [vorheizen]"
    rows: 800
  abwiegen:
    description: Eine Zutat abwiegen.
    args:
      zutat: {type: string}
      gramm: {type: integer, minimum: 1}
    sentences:
      - "(wieg|wiege) [<bitte>] {gramm} (Gramm|g) {zutat} ab"
      - "ich brauche {gramm} (Gramm|g) {zutat}"
    rows: 1000
  anhalten:
    description: Sofort anhalten.
    role: stop
    sentences:
      - "[bitte] [sofort] (stopp|halt|anhalten|aufhören|ausschalten)"
  none:
    description: Nichts tun.
    sentences:
      - "(ich mag|wir haben noch|wo ist|was kostet) {zutat}"
      - "(rühr|misch) nicht {stufe}"
      - "der Ofen (hat|hatte) {grad} Grad"

holdout:
  test_ood: {args: {minuten: [17, 43, 68]}}
  test_phrasing: {phrasings: 0.1}
noise: {typos: 0.05, case: 0.2, punctuation: 0.2}
