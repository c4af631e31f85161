# Random words, invented names and gibberish in German. These are for training only, and are never published.
# No other file may use the `random_` rules. Every wording is model-written.

# Text that asks no machine to do anything, and need not be grammatical or make sense.
noise_sentences:
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_clause>"
  - "<random_remark>"
  - "<random_remark>"
  - "<random_remark>"
  - "<small_talk>(,|.) <random_clause>"
  - "<random_clause>(,|.| und|, aber|, denn) <random_clause>"
  - "<random_clause>(,|.| und|, aber|, denn) <random_clause>"
  - "<random_clause>(,|.| und|, aber|, denn) <random_clause>"
  - "<random_everyday>"
  - "<random_everyday>"
  - "<random_everyday>"
  - "<random_everyday>"
  - "<random_question>"
  - "<random_question>"
  - "<random_question>"
  - "<random_question>"
  - "({noun}|{plural}) (aus|in|für|von) (<random_place>|<person>)"
  - "(<random_title>|<person>|<random_title> von <person>|<lead_word>|<robot>)"
  - "(und dann|aber der|also ich|wenn nur|weil die|oder vielleicht|wie gesagt|kannst du|ich möchte|könntest du mal)[ äh| ähm][...| ach egal| vergiss es]"
  - "{word}[ {word}]"
  - "{word}[ {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}]"
  - "(<random_gibberish>[ <random_gibberish>]|{0..9999}|?[?][?]|.[.][.]|{foreign_word} {foreign_word}[ {foreign_word}])"

# Any few words, at most eight, as the value of a free-text argument.
noise_phrases:
  - "{word}"
  - "{word}"
  - "{word} {word}"
  - "{word} {word}"
  - "{word} {small_word} {word}[ {word}]"
  - "<random_subject_thing> ist ({adjective}|da|fertig|unterwegs|bereit)"
  - "<random_subject_thing> ist ({adjective}|da|fertig|unterwegs|bereit)"
  - "(ich bin|wir sind|{first_name} ist) (gleich da|unterwegs|zurück|fertig|spät dran|{adjective}|in {city})"
  - "(Achtung|Vorsicht|Hinweis|Erinnerung)[,|:] ({noun}|{plural}|{plural} {verb})"
  - "[bitte |nicht ]{plural} {verb}"
  - "<random_name>[ <random_name>]"
  - "<random_title>"
  - "<random_town>"
  - "<random_object> {verb}"

lists:
  word:
    sentences:
      - "{noun}"
      - "{noun}"
      - "{noun}"
      - "{noun}"
      - "{plural}"
      - "{verb}"
      - "{done}"
      - "{adjective}"
      - "{adjective}"
      - "{adverb}"
      - "{small_word}"
      - "{small_word}"
      - "{small_word}"
      - "{small_word}"
      - "({first_name}|{surname}|{city})"
      - "(<random_name>|{number})"

rules:
  random_subject_thing: "((der|der|ein|mein|unser|dieser) {masculine}|(die|die|eine|meine|unsere|diese) {feminine}|(das|das|ein|mein|unser|dieses) {neuter}|(der {adjective}e {masculine}|die {adjective}e {feminine}|das {adjective}e {neuter}))"
  random_object: "((den|den|einen|meinen|unseren) [{adjective}en ]{masculine}|(die|die|eine|meine|unsere) [{adjective}e ]{feminine}|(das|das|ein|mein|unser) {neuter}|(die|meine|viele|ein paar) {plural})"
  random_where: "((im|am|beim|unter dem|neben dem|hinter dem) ({masculine}|{neuter})|(in|an|auf|neben|vor) der {feminine}|in <random_place>)"
  random_place: "({city}|{city}|{city}|{country}|{region}|<random_town>)"
  random_town: "([Bad |Neu-|Sankt ]<random_name>(hausen|heim|dorf|berg|burg|bach|feld|stadt|ingen))"
  random_title: "({noun} und {noun}|(der {adjective}e {masculine}|die {adjective}e {feminine}|das {adjective}e {neuter})|{plural} (in|aus) <random_place>|<random_name>|{first_name}s {noun}|{foreign_word} {foreign_word})"
  random_clause: >-
    ((ich habe|wir haben|<third_person> hat) [<earlier> |{adverb} ]<random_object> [<random_where> ]{done}|<earlier> hat <third_person> <random_object> {done}|
    (<random_subject_thing>|<person>|<random_place>|das|alles) (ist|ist|war|wirkt|bleibt) [sehr |ziemlich |nicht |echt |{adverb} ]{quality}|
    (ich mag|ich kenne|wir haben|ich vermisse|<third_person> (mag|hat|liebt|kennt|sammelt|verkauft)) <random_object>|
    <third_person> (will|wird|kann|musste|wollte) [<when> ]<random_object> {verb}|{plural} sind [{adverb} ]({quality}|besser als {plural})|
    (ich war|wir waren|<third_person> war) [<earlier> ]<random_where>|(der Kurs|das Spiel|das Konzert|der Urlaub|die Feier) (beginnt|endet|ist) <when>)
  random_remark: "(<random_clause>|<random_everyday>|(ich glaube|ich denke|ich hoffe|ich habe gehört|stell dir vor|ehrlich gesagt|<third_person> sagt|<third_person> meint), <random_clause>)"
  random_everyday: >-
    ((ich habe|wir haben) <earlier> ({food} gegessen|schlecht geschlafen|verschlafen|den Bus verpasst|lange gearbeitet|im Stau gestanden|<person> getroffen)|
    (ich war|<person> war) (noch nie|<earlier>|im Urlaub) in <random_place>|<person> (heiratet bald|wohnt in <random_place>|hat einen neuen Job|geht in Rente|arbeitet bei {organisation}|lässt grüßen|wird {number})|
    (was für ein Tag|wie die Zeit vergeht|so ist das Leben|besser spät als nie|man weiß ja nie|das kann ja heiter werden|Ende gut, alles gut|da kann man nichts machen|schönes Wetter heute|alles wird teurer)|
    (ich rede mit <person>|nicht du|du warst nicht gemeint|ich denke nur laut|ich heiße {first_name}|ich bin {number} Jahre alt|wir sehen uns <when>|ich melde mich <when>))
  random_question: >-
    ((wer hat (<random_object> erfunden|<random_title> geschrieben|<random_object> {done})|(wer ist|wie alt ist|wo lebt) {first_name} {surname}|wann wurde <random_place> gegründet)|
    (was ist die Hauptstadt von {country}|wie viele Einwohner hat <random_place>|wie groß ist <random_place>|woher kommen {plural}|warum sind {plural} so {quality}|was ist der Unterschied zwischen {noun} und {noun}|warum ist der Himmel blau)|
    (bist du (ein Mensch|echt|glücklich|verheiratet|{quality})|(magst|kennst) du ({plural}|<person>|<random_place>)|wer hat dich gebaut|wie alt bist du|träumst du|was ist der Sinn des Lebens)|
    (wie war (dein Wochenende|der Urlaub|die Feier)|(warum|wann) hat <third_person> <random_object> {done}|was meinst du damit|ist das dein Ernst|was wollte ich sagen))
  random_name: "(B|D|F|G|H|K|L|M|N|P|R|S|T|W|Z|Br|Kl|Gr|Sch|St|Tr)<random_vowel><random_syllable>"
  random_vowel: "(a|a|e|e|i|o|u|ei|au|ie|ä|ö|ü|eu)"
  random_syllable: "(b|d|f|g|k|l|m|n|p|r|t|w|z|ch|sch|st|pf|tz)<random_vowel>(n|r|l|m|s|t|ng|ck|nd|rt)"
  random_letter: "(a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z)"
  random_gibberish: "(<random_letter><random_letter>(j|q|x|y|v)[<random_letter>][<random_letter><random_letter>]|<random_syllable><random_syllable>|<capital>[<capital>][-]{1..999}|(asdf|qwertz|yxcv|jklö)[<random_letter>])"

# Words of the `corrections`. A row that has a value and one of these gets no random word or typo.
correction_words: [nein, nee, ne, nicht, meine, meinte, Quatsch, Entschuldigung, sorry, Korrektur, besser, statt, anstatt]
