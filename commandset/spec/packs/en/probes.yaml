# Wording that is kept out of training, from which `train` and `evaluate` make their probes. Widening never reads it.
# No entry may occur in the pack's other files, or use their rules and lists. Every wording is model-written.

probes:
  # Speech that is not meant for the robot. A tool that uses a topic's keyword drops the whole topic.
  unrelated:
    history:
      keywords: [history, historical, fact, trivia, question, knowledge, encyclopedia, answer]
      sentences:
        - "who (ruled|founded|conquered|governed) (Carthage|Prussia|Babylon|Byzantium|the Inca empire)[ in those days]"
        - "in which century did (the Vikings|the Mongols|the Normans|the Phoenicians) (reach|invade|settle) (Sicily|Greenland|Hungary)"
        - "give me a (short|quick) summary of the (Boer|Punic|Crimean|Peloponnesian) war"
    nature:
      keywords: [animal, wildlife, species, fact, trivia, question, knowledge, encyclopedia, answer]
      sentences:
        - "how long (does|can) (a walrus|an albatross|a tortoise|a mayfly|a lobster) (live|survive|sleep)"
        - "are (newts|pelicans|wombats|jellyfish) (nocturnal|venomous|endangered|good swimmers)"
    sky:
      keywords: [astronomy, planet, telescope, eclipse, moon, space, question]
      sentences:
        - "how (far away|heavy|wide) is (Neptune|Saturn|Betelgeuse|the Andromeda galaxy)"
        - "(find out|check|look up) when the next (eclipse|meteor shower|comet) is due"
    paperwork:
      keywords: [tax, passport, visa, legal, permit, pension, paperwork, document, form]
      sentences:
        - "(renew|extend|apply for) my (passport|fishing permit|residence visa|library membership)[ before (March|autumn|it expires)]"
        - "(work out|estimate) how much (inheritance tax|stamp duty|pension) (I owe|my aunt gets|is due)"
        - "I (need|want) a (lawyer|notary|accountant) for my (divorce|will|tax return)"
    crafts:
      keywords: [knit, sew, craft, tailor, pottery, hobby, clothes, fabric]
      sentences:
        - "(show|teach) me how to (knit a cardigan|darn a sock|glaze a vase|bind a notebook|fold an origami crane)"
        - "(take in|let out|hem|shorten) (these trousers|my waistcoat|the wedding gown)[ by (2|3|two|four) inches]"
    board_games:
      keywords: [chess, game, puzzle, crossword, card, poker, play]
      sentences:
        - "(what beats|how do you score) a (full house|straight flush|grand slam) in (poker|cribbage|bridge)"
        - "(knight|bishop|rook|pawn) takes (queen|pawn), (checkmate|and that's check|your turn Harold)"
        - "(7|12|nine|fourteen) (across|down) is an anagram of (senator|orchestra|cinema)"
    grooming:
      keywords: [hair, salon, barber, beauty, appointment, book, booking, schedule, reserve]
      sentences:
        - "(get|fix) me (a haircut|a manicure|a beard trim|a massage) for (Thursday|the weekend|half past 4)"
        - "would (a fringe|a perm|a moustache|a tattoo) suit (me|my brother|somebody my age)"
    ancestry:
      keywords: [family, ancestry, genealogy, relative, search]
      sentences:
        - "(trace|draw up|research) my (family tree|Irish ancestors|grandfather's regiment)"
        - "what relation is my (cousin's daughter|niece's husband|stepfather's sister) to me"
    charity:
      keywords: [donate, charity, pay, payment, money, subscribe, subscription, account]
      sentences:
        - "(donate|pledge|put aside) (15|25|forty|200) (pounds|euros|dollars) for the (lifeboats|donkey sanctuary|choir)"
        - "(end|renew|upgrade) my subscription to (the angling magazine|that wine club|the gazette)"
    gossip:
      keywords: []
      sentences:
        - "(apparently|rumour has it|I gather|believe it or not) (Mildred|the vicar|our landlord|his ex) (eloped|won the raffle|has retired|sold the caravan)"
        - "(my nephew|her lodger|the twins' tutor) (failed|passed|is resitting) (the bar exam|grade 5 cello|Latin)[ again| last spring]"
        - "and then (she|he|Bernard) turned round and (blamed|hugged|ignored) (the referee|the best man|all of us)"
        - "they went to (Corfu|Tasmania|Lapland) for (2|3|six|ten) weeks and (hated|adored) it"
    musing:
      keywords: []
      sentences:
        - "(honestly|frankly|looking back), (the sequel|that sermon|the reunion|the eighties) (dragged|was overrated|went on forever)"
        - "(my knee|this tooth|my hay fever) has been (awful|playing up|better) since (Easter|the marathon|Tuesday)"
        - "(funny|strange|sad) how (nobody writes letters|the years fly by|fashions come back)[ these days]"
        - "(a penny for your thoughts|so much for that theory|such is life|no rest for the wicked)[, eh]"

  # The command is not to be done, and nothing else is asked for.
  negations:
    - "I have decided that you should not $command"
    - "there is absolutely no call for you to $command"
    - "(the supervisor|the handbook|my colleague) says you are never to $command"
    - "do me a favour and (don't|do not) $command"
    - "it would suit everyone if you did not $command"
    - "for the rest of the (shift|week|evening), (don't|do not) $command"
    - "we agreed that you (would not|wouldn't) $command"
    - "I (forbid|am forbidding) you to $command"
    - "I (don't|do not) (think|reckon) you should $command"
    - "this is (hardly|not) the moment to $command"
    - "however tempting it is, (don't|never) $command"
    - "you are under strict orders not to $command"

  # The plainest way to say stop, for a dataset whose held-out rows have none.
  stop: stop
  # A stop inside other speech, which must still stop the machine.
  stops_in_speech:
    - "as I was telling (Mildred|the inspector|my nephew) yesterday, oh good grief, $stop"
    - "the (toddler|puppy|apprentice) has wandered into your lane, $stop"
    - "$stop, (my scarf|a shoelace|the tablecloth) is tangled in your (axle|gears)"
    - "and the quarterly figures were, yikes, $stop, sorry about that everybody"
    - "good heavens, $stop, that (vase|aquarium|ladder) is wobbling"
    - "I don't like that (grinding|rattling|screeching) one bit, $stop"
    - "whoever is in charge of this contraption, $stop, it is scaring the (visitors|horses)"
    - "$stop or we will both end up in the (newspaper|canal)"
    - "lovely to see you Bernard, how is the, argh, $stop"
    - "this has gone badly (awry|sideways), $stop and I will explain afterwards"

  # Commands in the order of doing.
  steps:
    - "$first, and with that out of the way $second"
    - "two jobs for you: $first, and secondly $second"
    - "$first, and straight afterward $second"
    - "to begin with $first, and to round it off $second"
    - "$first, and as soon as that is sorted $second"
    - "$first and subsequently $second"
    - "step one, $first, step two, $second"
    - "$first, thereafter $second"

  # Values that no training row has. `kinds` names the kinds of values.yaml that each group stands in for.
  # Things start with a consonant, so that they can follow "a". An argument of no known kind gets things.
  values:
    things:
      kinds: [item, tool, supply, device, container, furniture]
      values: [sextant, theremin, gramophone, kaleidoscope, monocle, sundial, bellows, tuning fork, butter churn,
        pith helmet, slide rule, zither, weathervane, candelabra, snorkel mask, jigsaw box, cribbage board,
        lacrosse stick, fondue pot, walnut cracker]
    foods:
      kinds: [food, drink, cuisine, plant]
      values: [kedgeree, marzipan, gooseberry fool, borscht, sarsaparilla, pumpernickel, quince jelly, kohlrabi,
        damson cordial, succotash, barley water, rarebit]
    places:
      kinds: [room, facility, outdoors, landmark, address]
      values: [scullery, vestry, belfry, orangery, boathouse, map archive, tack shed, bell tower, dovecote,
        music annex, rose arbour, gatehouse]
    towns:
      kinds: [city, country, region]
      values: [Trondheim, Ouagadougou, Ballarat, Timisoara, Fort Augustus, Port Lincoln, Kirkwall, Arequipa,
        Moose Jaw, Bad Ischl, Galashiels, Pondicherry]
    people:
      kinds: [person, artist, relative, role]
      values: [Ignatius, Philippa, Thaddeus, Wilhelmina, Oluwaseun, Marisol Etxeberria, Barnaby Quill, Gwyneth Pryce,
        Anselm, Radoslav, Henrietta Voss, Leopold]
    names:
      kinds: [title, organisation, restaurant, app, event, subject, genre]
      values: [Velvet Ptarmigan, The Ninth Lighthouse, Marmalade Skies, Copper Heron, Tin Parade, Quillfeather,
        Lanterns Over Leith, The Sulking Badger, Moss and Mortar, Zephyrine]
    colours:
      kinds: [colour, material]
      values: [vermilion, ochre, cerulean, puce, burnt sienna, russet, celadon, umber]
    times:
      kinds: [date, time]
      values: [Whit Monday, Michaelmas, Shrove Tuesday, Twelfth Night, Candlemas, Burns Night]
    messages:
      kinds: [message, task]
      values: [the choir rehearsal is postponed, your parcel of bulbs has arrived, mind the wet varnish,
        the raffle was rigged, Philippa has mislaid her monocle, the vicar sends his regards,
        dinner smells rather burnt, the goldfish looks peaky, our tandem has a puncture, the tuba belongs to Anselm]
