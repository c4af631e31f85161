# German wording that is kept out of training, from which `train` and `evaluate` make their probes.
# No entry may occur in the pack's other files, or use their rules and lists. Every wording is model-written.

probes:
  # Speech that is not meant for the robot. A tool that uses a topic's keyword drops the whole topic.
  unrelated:
    history:
      keywords: [Geschichte, Wissen, Frage, Lexikon, Antwort, history, question, fact]
      sentences:
        - "wer (regierte|gründete|eroberte) (Karthago|Preußen|Babylon|Byzanz|das Inkareich)[ damals]"
        - "in welchem Jahrhundert (erreichten|besiedelten) die (Wikinger|Normannen|Phönizier) (Sizilien|Grönland|Malta)"
        - "gib mir einen (kurzen|groben) Überblick über (den Krimkrieg|die Hanse|die Völkerwanderung)"
    nature:
      keywords: [Tier, Natur, Wissen, Frage, Lexikon, Antwort, animal, question, fact]
      sentences:
        - "wie (alt|schwer) wird (ein Walross|ein Albatros|eine Schildkröte|ein Hummer)"
        - "sind (Molche|Pelikane|Wombats|Quallen) (nachtaktiv|giftig|bedroht|gute Schwimmer)"
    paperwork:
      keywords: [Steuer, Pass, Visum, Antrag, Rente, Dokument, Formular, tax, document]
      sentences:
        - "(verlängere|beantrage) meinen (Reisepass|Angelschein|Bibliotheksausweis)[ vor (März|Ostern|dem Herbst)]"
        - "ich (brauche|suche) einen (Anwalt|Notar|Steuerberater) für (die Scheidung|mein Testament|die Erbschaft)"
    crafts:
      keywords: [stricken, nähen, basteln, Schneider, Hobby, Kleidung, Stoff]
      sentences:
        - "zeig mir, wie man (eine Weste strickt|Socken stopft|eine Vase glasiert|einen Kranich faltet)"
        - "(kürze|weite) (diese Hose|meinen Frack|das Brautkleid)[ um (2|3|zwei|vier) Zentimeter]"
    board_games:
      keywords: [Schach, Spiel, spielen, Rätsel, Karte, game, play]
      sentences:
        - "(was zählt|wie reizt man) ein[en] (Grand|Null ouvert|Ramsch) beim Skat"
        - "(Springer|Läufer|Turm) schlägt (Dame|Bauer), (schachmatt|du bist dran Horst)"
    charity:
      keywords: [Spende, zahlen, Zahlung, Geld, Abo, Konto, pay, account]
      sentences:
        - "spende (15|25|vierzig|200) Euro an (die Seenotretter|den Gnadenhof|den Kirchenchor)"
        - "(kündige|verlängere) mein Abo (der Anglerzeitung|beim Weinklub|fürs Amtsblatt)"
    gossip:
      keywords: []
      sentences:
        - "(angeblich|offenbar|dem Vernehmen nach) hat (Waltraud|der Pfarrer|unser Vermieter) (heimlich geheiratet|die Tombola gewonnen|den Wohnwagen verkauft)"
        - "(mein Neffe|ihr Untermieter) hat (das Staatsexamen|das Latinum|die Jagdprüfung) (bestanden|verhauen|verschoben)"
        - "die waren (2|3|sechs|zehn) Wochen (auf Korfu|in Lappland|in Tasmanien) und fanden es (herrlich|scheußlich)"
    musing:
      keywords: []
      sentences:
        - "(ehrlich gesagt|im Nachhinein) war (die Fortsetzung|die Predigt|das Klassentreffen) (zäh|überbewertet|ganz nett)"
        - "(mein Knie|dieser Zahn|mein Heuschnupfen) (plagt|ärgert) mich seit (Ostern|dem Marathon|Dienstag)"
        - "(komisch|seltsam|traurig), wie (die Jahre vergehen|die Mode wiederkommt|selten jemand Briefe schreibt)"

  # The command is not to be done, and nothing else is asked for.
  negations:
    - "ich habe entschieden, dass du nicht $rest $infinitive sollst"
    - "laut (Vorschrift|Handbuch|Chefin) darfst du niemals $rest $infinitive"
    - "tu mir den Gefallen und $verb nicht $rest"
    - "für den Rest (der Schicht|der Woche|des Abends) gilt: nicht $rest $infinitive"
    - "wir hatten abgemacht, dass du nicht $rest $second"
    - "ich (verbiete|untersage) dir, dass du $rest $second"
    - "ich (glaube|finde) nicht, dass du $rest $infinitive solltest"
    - "so verlockend es ist, $verb unter keinen Umständen $rest"

  # The plainest way to say stop, for a dataset whose held-out rows have none.
  stop: stopp
  # A stop inside other speech, which must still stop the machine.
  stops_in_speech:
    - "wie ich gestern schon zu (Waltraud|dem Prüfer|meinem Neffen) sagte, ach du Schreck, $stop"
    - "(das Kleinkind|der Welpe|der Lehrling) ist dir in die Spur gelaufen, $stop"
    - "$stop, (mein Schal|ein Schnürsenkel|das Tischtuch) hängt in deiner Achse"
    - "und die Quartalszahlen waren, huch, $stop, Verzeihung allerseits"
    - "du liebe Güte, $stop, (die Vase|das Aquarium|die Leiter) wackelt"
    - "dieses (Knirschen|Rasseln|Quietschen) gefällt mir gar nicht, $stop"
    - "$stop, sonst landen wir beide (in der Zeitung|im Kanal)"
    - "schön dich zu sehen Horst, wie geht es denn, oje, $stop"

  # Commands in the order of doing.
  steps:
    - "$first, und sobald das erledigt ist, $second"
    - "zwei Aufgaben für dich: $first, und zweitens $second"
    - "$first, und gleich im Anschluss $second"
    - "für den Anfang $first, und zur Krönung $second"
    - "Schritt eins, $first, Schritt zwei, $second"
    - "$first, daraufhin $second"

  # Values that no training row has. `kinds` names the kinds of values.yaml that each group stands in for.
  # An argument of no known kind gets things.
  values:
    things:
      kinds: [item, device, furniture]
      values: [Sextant, Grammophon, Kaleidoskop, Monokel, Sonnenuhr, Blasebalg, Stimmgabel, Butterfass, Tropenhelm,
        Rechenschieber, Zither, Wetterhahn, Kandelaber, Fonduetopf]
    foods:
      kinds: [food, drink, plant]
      values: [Labskaus, Borschtsch, Pumpernickel, Quittengelee, Stachelbeergrütze, Holunderpunsch, Graupensuppe,
        Pastinakenbrei]
    places:
      kinds: [room, facility, address]
      values: [Sakristei, Orangerie, Bootshaus, Kartenarchiv, Sattelkammer, Glockenturm, Taubenschlag, Torhaus]
    towns:
      kinds: [city, country, region]
      values: [Trondheim, Ouagadougou, Ballarat, Temeswar, Kirkwall, Arequipa, Bad Ischl, Pondicherry]
    people:
      kinds: [person, role]
      values: [Ignatius, Philippa, Thaddäus, Wilhelmine, Oluwaseun, Marisol Etxeberria, Anselm, Radoslav]
    names:
      kinds: [title, organisation, genre]
      values: [Samtenes Schneehuhn, Der neunte Leuchtturm, Kupferreiher, Blechparade, Moos und Mörtel, Zephyrine]
    colours:
      kinds: [colour]
      values: [zinnober, ocker, petrolgrün, rostbraun, seladon, umbra]
    times:
      kinds: [date, time]
      values: [Michaelis, Lichtmess, Aschermittwoch, Johanni, Fronleichnam]
    messages:
      kinds: [message, task]
      values: [die Chorprobe fällt aus, deine Tulpenzwiebeln sind da, der Firnis klebt noch, die Tombola war gezinkt,
        Philippa vermisst ihr Monokel, der Goldfisch sieht blass aus, unser Tandem hat einen Platten]
