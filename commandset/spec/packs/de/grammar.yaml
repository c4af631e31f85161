# The closed word classes of German, and what speech recognition confuses. Plain data, with no templates.
# The comment above each key says what its entries must obey. Every entry is model-written.

# Say nothing about which tool is meant.
function_words: [der, die, das, den, dem, des, eine, einen, einem, einer, eines, mein, meine, meinen, meinem,
  meiner, dein, deine, deinen, deinem, deiner, unser, unsere, unseren, unserem, sein, seine, seinen, ihr,
  ihre, ihren, dieser, diese, dieses, diesen, diesem, ich, mich, mir, du, dich, dir, er, ihn, ihm, sie, es,
  wir, uns, euch, ihnen, man, sich, jemand, etwas, bin, bist, ist, sind, war, wäre, sei, habe, hab, hast, hat,
  haben, hätte, wird, wirst, werden, würde, würdest, würden, kann, kannst, können, könnte, könntest, könnten,
  soll, sollst, solltest, muss, musst, müssen, darf, darfst, will, willst, möchte, möchtest, in, im, ins, am,
  ans, zum, zur, nach, bei, beim, mit, von, vom, für, bis, um, als, und, oder, aber, dann, denn, dass, wenn,
  weil, ob, also, auch, noch, schon, nur, mal, einmal, doch, eben, einfach, ja, so, sehr, ganz, gern, gerne,
  vielleicht, bitte, danke, ok, okay, hey, hallo, äh, ähm, was, wer, wen, wem, wie, wo, wohin, wann, warum,
  welche, welcher, welches, welchen, viel, viele, jetzt, nun, gerade, gleich, sofort, hier, da, dort, roboter]

# Belong to a verb, and can change which tool is meant.
particles: [an, aus, ein, auf, zu, ab, hoch, runter, rauf, herunter, hinauf, raus, rein, heraus, hinein, vor,
  zurück, weg, her, hin, los, weiter, durch, fest, zusammen]

# May be dropped. "ein" is left out, since it is also the particle of "einschalten".
articles: [der, die, das, den, dem, eine, einen, einem, einer]

# May replace an article with no change of meaning. A wrong gender or case is a slip that people make too.
determiners: [der, die, das, den, die, das, den, diese, diesen, meine, unsere]

# Open a phrase that can move to the front of the sentence.
prepositions: [in, im, ins, am, zum, zur, nach, bei, beim, mit, von, vom, für, neben, unter, hinter]

# Turn a sentence into its opposite.
negators: [nicht, nein, nie, niemals, kein, keine, keinen, keinem, keiner, keines, keinesfalls, nichts, nix,
  niemand, nirgends, ohne, weder, nee]

# Put a command off to another day, so they are never added to one that is to be done now.
other_days: [morgen, übermorgen, später, nachher, nächste, nächsten, gestern, letzte, letzten, montag,
  dienstag, mittwoch, donnerstag, freitag, samstag, sonntag, wochenende, woche, monat, jahr]

# Every word that is part of a number or an ordinal.
number_words: ["null", eins, zwei, zwo, drei, vier, fünf, sechs, sieben, acht, neun, zehn, elf, zwölf,
  dreizehn, vierzehn, fünfzehn, sechzehn, siebzehn, achtzehn, neunzehn, zwanzig, dreißig, vierzig, fünfzig,
  sechzig, siebzig, achtzig, neunzig, hundert, einhundert, tausend, eintausend, million, dutzend, halb, halbe,
  halben, viertel, drittel, anderthalb, eineinhalb, komma, minus, zweimal, dreimal, erste, ersten, erster,
  zweite, zweiten, zweiter, dritte, dritten, dritter, vierte, vierten, fünfte, fünften, sechste, sechsten,
  siebte, siebten, achte, achten, neunte, neunten, zehnte, zehnten, elfte, elften, zwölfte, zwölften]

# Stand before the verb of an imperative, and can be removed to find it.
leading: [bitte, jetzt, nun, dann, und, also, so, ok, okay, hey, roboter, los, na los, sei so gut und,
  sei so lieb und, sei so nett und]

# Inflectional suffixes, removed for a rough stem.
endings: [ungen, ung, est, ern, ten, em, en, er, es, et, st, te, e, "n", s, t]

# Speech recognition writes one for another.
homophones:
  - [das, dass]
  - [seit, seid]
  - [wieder, wider]
  - [mal, Mahl]
  - [mehr, Meer]
  - [wer, wär]
  - [war, wahr]
  - [ist, isst]
  - [man, Mann]
  - [den, denn]
  - [wen, wenn]
  - [in, ihn]
  - [im, ihm]
  - [viel, fiel]
  - [vier, für]
  - [Stadt, statt]
  - [Seite, Saite]
  - [leeren, lehren]
  - [leere, Lehre]
  - [Lied, Lid]
  - [Rad, Rat]
  - [Wagen, Waagen]
  - [Uhr, Ur]
  - [bis, Biss]
  - [fast, fasst]
  - [hast, hasst]
  - [Feld, fällt]
  - [Wände, Wende]
  - [Stelle, Ställe]
  - [malen, mahlen]
  - [weg, Weg]
  - [fahr, Pfarr]
  - [ein, einen]
  - [nach Hause, nachhause]
  - [wie viel, wieviel]
  - [so weit, soweit]
  - [noch mal, nochmal]
  - [zurzeit, zur Zeit]
  - [okay, ok]
  - [zwei, zwo]
  - [Küche, Kirche]
  - [Licht, liegt]

# Letter sequences that speech recognition, or a keyboard without umlauts, confuses inside a word.
sound_slips:
  - [ä, e]
  - [ä, ae]
  - [ö, oe]
  - [ü, ue]
  - [ü, i]
  - [ß, ss]
  - [ss, s]
  - [ei, ai]
  - [eu, äu]
  - [ie, i]
  - [ah, a]
  - [eh, e]
  - [oh, o]
  - [ph, f]
  - [v, f]
  - [pf, f]
  - [ck, k]
  - [tz, z]
  - [dt, t]
  - [d, t]
  - [g, k]
  - [b, p]
  - [ig, ich]
  - [ch, sch]
  - [chs, x]
  - [mm, m]
  - [nn, "n"]
  - [ll, l]
  - [tt, t]
  - [er, a]
  - [en, "n"]
  - [th, t]

# A command with a `first_person` word is only put in a request that has a `second_person` word.
first_person: [mir, mich, uns, mein, meine, meinen]
second_person: [du, dir, dich, bitte, sie]

# A row that matches ends in a question mark, if it gets an end mark.
question_pattern: '\b(kannst|könntest|würdest) du\b|^(was|wie|wer|wo|warum|ist|sind)\b'
