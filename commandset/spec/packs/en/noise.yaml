# Random words, invented names and gibberish in English. These are for training only, and are never published.
# No other file may use the `random_` rules. Every wording is model-written.

# Join random words to a command that has no values. None may open a time or a condition.
noise_links: [in the, in my, of the, for the, for my, on the, with the, to the, from the]

# Words of the `corrections`. A row that has a value and one of these gets no random word or typo.
correction_words: ["no", not, mean, meant, sorry, actually, make that, make it, rather, instead, scratch, strike, correction,
  mistake, my bad]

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
  - "<random_clause>(,|.| and| but| because| so| although| when| while|, and then) <random_clause>"
  - "<random_clause>(,|.| and| but| because| so| although| when| while|, and then) <random_clause>"
  - "<random_clause>(,|.| and| but| because| so| although| when| while|, and then) <random_clause>"
  - "<random_trivia>"
  - "<random_trivia>"
  - "<random_trivia>"
  - "<random_trivia>"
  - "<random_hearsay>"
  - "<random_hearsay>"
  - "<random_idle_question>"
  - "<random_idle_question>"
  # Fragments
  - "({noun}|{plural}|{adjective} {noun}|{noun} {noun}) (for|of|in|near|with|about|by|from) (<random_thing>|<random_place>|<random_title>)"
  - "(<random_title>|<random_person>|<random_title> by <random_person>|<random_person> and <random_person>|{organisation}|<random_person> from <random_place>)"
  - "(and then|but the|so i was|if only|which is why|because of the|or maybe|not that|kind of|as i was saying|the thing is|i was just|what if|it's like|you know the|anyway the)[ {noun}| um| uh][...]"
  - "(can you|could you|please|i want to|i'd like|would you mind|i need you to|how about|let's|go ahead and)[ um| uh| just| like| the][...| never mind| forget it| oh nothing| i forget]"
  # Noise
  - "{word}[ {word}]"
  - "{word}[ {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}][ {word} {word} {word} {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}][ {word} {word} {word} {word}]"
  - "{word} {word} {word}[ {word} {word}][ {word}][ {word} {word} {word} {word}]"
  - "<random_gibberish>[ <random_gibberish>][ <random_gibberish>]"
  - "(<random_symbol>[<random_symbol>][<random_symbol>][ {word}]|<random_digits>|?[?][?]|![!][!]|.[.][.]|{foreign_word} {foreign_word}[ {foreign_word} {word}]|{foreign_word} {foreign_word} {foreign_word})"

# Any few words for a free-text argument, which teach a model to copy. None opens with "that" or ends in politeness.
noise_phrases:
  - "<random_spoken_word>"
  - "<random_spoken_word>"
  - "<random_spoken_word> <random_spoken_word>"
  - "<random_spoken_word> <random_spoken_word>"
  - "<random_spoken_word>[,] {small_word} <random_spoken_word>[ <random_spoken_word>]"
  - "[<random_spoken_word> ]<random_spoken_word> <random_spoken_word> <random_spoken_word>[ {small_word} <random_spoken_word>]"
  - "({noun}|{verb}|{adjective}|{doing}|{small_word}|{hour}) ({small_word}|{noun}|{hour}|{doing}) ({small_word}|{small_word}|{noun}|{adjective}|{hour})"
  - "({capitals}[ {capitals}][ {capitals}]|{capitalized} {word} {noun}|{capitalized} {capitalized})"
  - "(the|the|my|your|our|this) <random_thing> (is|was|is not|will be|has been) ({adjective}|{doing}|here|on the way|done|over|ready)"
  - "(the|the|my|your|our|this) <random_thing> (is|was|is not|will be|has been) ({adjective}|{doing}|here|on the way|done|over|ready)"
  - "({noun}|delivery|package|message|call|visitor) for (Mr.|Mrs.|Dr.|Ms.) {surname}"
  - "(i|I|we|he|they|{first_name}) ({did}|need|have|will {verb}|can't {verb}) (the|a|your|some) {noun}"
  - "(i'm|I'm|I am|we're|we are|it's|you are|they're|{first_name} is) ({adjective}|{doing}|here|back|on (my|the) way|in the {room}|running late|almost there|in a meeting)"
  - "(i'm|I'm|I am|we're|we are|it's|you are|they're|{first_name} is) ({adjective}|{doing}|here|back|on (my|the) way|in the {room}|running late|almost there|in a meeting)"
  - "({noun}|lunch|dinner|the {noun}|(order|aisle|room|table|truck|line) {number}) (is (ready|here|over|done|cancelled|{adjective})|has (arrived|left|started|ended)|(starts|ends|closes|is) (at <clock>|in {hour} minutes))"
  - "({noun}|lunch|dinner|the {noun}|(order|aisle|room|table|truck|line) {number}) (is (ready|here|over|done|cancelled|{adjective})|has (arrived|left|started|ended)|(starts|ends|closes|is) (at <clock>|in {hour} minutes))"
  - "(hello|hi|hey|Hello|goodbye|bye|welcome|sorry|congratulations|good (morning|afternoon|evening|night|luck|job)|happy (birthday|<weekday>))[ there| everyone| world| team| all| folks| {first_name}|, {first_name}]"
  - "(hello|hi|hey|Hello|goodbye|bye|welcome|sorry|congratulations|good (morning|afternoon|evening|night|luck|job)|happy (birthday|<weekday>))[ there| everyone| world| team| all| folks| {first_name}|, {first_name}]"
  - "(ready|done|waiting|finished|arrived|yes|no|help|cheese|oops|wow|all (done|set|good|clear)|excuse me|pardon me|well done|see you (later|soon|tomorrow)|have a (nice|good|great) (day|weekend)|how are you|what's up|you're welcome|let's go|time to {verb}|one moment|on my way|get well soon|i love you|enjoy your (meal|stay))"
  - "(ready|done|waiting|finished|arrived|yes|no|help|cheese|oops|wow|all (done|set|good|clear)|excuse me|pardon me|well done|see you (later|soon|tomorrow)|have a (nice|good|great) (day|weekend)|how are you|what's up|you're welcome|let's go|time to {verb}|one moment|on my way|get well soon|i love you|enjoy your (meal|stay))"
  - "[please |don't |do not |remember to ]({verb}|watch|mind|clear|keep off) (the|your) <random_thing>"
  - "(caution|warning|attention|careful|danger|notice|reminder)[,|:] ({adjective} {noun}|{noun} {doing}|{plural} ahead)"
  - "(welcome to|thanks for|thank you for|sorry about|time for|look out for|where is|who has|i love|come to|back in|out of) (the <random_thing>|{city}|{plural})"
  - "({noun}|task|job|delivery|loading|test) (complete|completed|done|failed|started|in progress|{number}|{adjective})"
  - "({hour} {hour} {hour}|{number} {plural}[ left| to go]|(stand|stay|step|keep|move) (back|clear|aside|left|right|out)|make way|coming in|backing up|(knock knock|bye bye|beep beep|hear hear|tick tock)|(nice|good|glad|happy) to (meet|see|help) you)"
  - "((i'll|we'll|{first_name} will) be (there|back|late|home|down|with you)[ soon| shortly| at <clock>| in {hour} minutes]|(call|meet|text|see) me (later|back|at <clock>|in the {room}|outside)|we're out of {food}|the {role} (is coming|is here|will see you|called))"

rules:
  random_thing: "({noun}|{noun}|{noun}|{adjective} {noun}|{plural}|{noun} {noun})"
  random_object: "(the|the|the|the|a|a|my|my|this|that|some|your|our|his|her|their) <random_thing>"
  random_person: "({first_name}|{first_name}|{first_name}|{first_name} {surname}|{first_name} {surname}|my {relative}|my {relative}|(Mr.|Mrs.|Dr.|Ms.) {surname}|<random_name>)"
  random_subject: "(i|I|we|he|she|they|someone|<random_person>|<random_person>|the {role}|<random_object>)"
  random_name: "(B|C|D|F|G|H|J|K|L|M|N|P|R|S|T|V|W|Z|Br|Ch|Cl|Gr|Sh|St|Tr|Qu|Y)<vowel><syllable>[<rime>]"
  random_place: "({city}|{city}|{city}|{country}|{region}|<random_town>)"
  random_town: "(<random_name>|(<random_name>|{surname})(ville|ton|burg|field|ford|wood| City| Park| Beach| Falls| Heights| Creek| Island| Springs)|(Lake|Port|Fort|Mount|North|South|East|West|New|San|Saint) (<random_name>|{surname}))"
  random_title: >-
    ([The ]{capitalized} {capitalized}[ {capitalized}]|[the ]{adjective} {noun}|<random_name>[ <random_name>]|{word} {word} {word}|
    [The ]{capitalized} (of|of the|and the|in|for|to) ({capitalized}|<random_name>)|{foreign_word} {foreign_word}|
    {first_name}'s ({capitalized}|{noun})|(the|a) {noun} (of|in|from) (<random_place>|{plural})|{doing} (in|with|for) the {noun})
  random_when: >-
    (today|tomorrow|tonight|later|this (morning|afternoon|evening|week|weekend)|next (week|month|year|<weekday>|summer|winter)|
    on <weekday>|at <clock>|in <duration>|on <month> <day>|<duration> from now|tomorrow (morning|evening|at <clock>)|(every day|all day|right now))
  random_where: "(in|in|at|on|near|under|behind|next to|from|by|inside|with) (<random_object>|<random_object>|<random_place>|the {room})"
  random_past_clause: >-
    (<random_subject> [{adverb} ]{did} <random_object>[ <earlier>| <random_where>]|<random_subject> {did} <random_object> (and {did} <random_object>|for <random_person>|with <random_person>)|
    (<random_object>|<random_person>|it|that|the whole thing) (was|wasn't|looked|seemed|sounded|turned out|used to be) [very |so |really |a bit |pretty ]{quality}[ <earlier>]|
    (i was|we were|they were|he was|<random_person> was) {doing}[ <random_where>][ <earlier>]|there (was|used to be) <random_object> <random_where>)
  random_clause: >-
    (<random_past_clause>|<random_past_clause>|<random_past_clause>|
    (<random_object>|<random_person>|<random_place>|<random_title>|it|that|this|everything) (is|is|isn't|looks|seems|will be|has been|sounds) [very |so |really |not |almost |pretty |{adverb} ]{quality}|
    (i'm|i am|we're|they are|he's|she is|<random_person> is) ({doing}|{quality}|<random_where>|a {role}|from <random_place>)[ <random_when>]|
    (i|we|they) (like|love|hate|have|own|collect|miss|remember|never liked|know|admire) (<random_object>|{plural}|<random_person>|<random_place>)|
    <third_person> (likes|loves|hates|has|owns|sells|collects|knows|studies|works with|writes about) (<random_object>|{plural})|
    <third_person> (will|might|can|can't|won't|didn't|used to|forgot to|has to|wants to|is learning to) {verb} <random_object>|
    ({plural}|{adjective} {plural}|most {plural}) (are|aren't|can be|used to be) ({quality}|better than {plural}|made of {plural})|
    (the|my|our|her) (class|match|concert|train|shop|holiday|wedding|term|season|flight|{noun}) (starts|ends|arrives|leaves|is due) <random_when>)
  random_remark: >-
    (<random_clause>|<random_clause>|
    (i think|i guess|i heard|maybe|i hope|apparently|honestly|looks like|it seems|i bet|i doubt|turns out|funny how|i can't believe|guess what,|to be fair|i'm pretty sure|no wonder|i read that|it's a shame) <random_clause>)
  random_hearsay: >-
    ((<third_person>|they|everyone|nobody) (said|says|told me|announced|shouted|was saying|keeps saying|didn't say|thinks|claims|wrote) ([that ]<random_clause>|so|nothing)|
    (what did|what would|why did|when did|did) (he|she|they|<random_person>) (say|think|mean|want|do)[ about <random_object>| <earlier>]|
    (i (would|must|have to|always) say[ that]|needless to say[,]|sad to say[,]|i can't tell (if|whether)|i wonder (if|why|whether)|did you know[ that]|isn't it odd that) <random_clause>)
  random_trivia: >-
    ((what's|what is|whats|what was) the (population|capital|meaning|history|origin|currency|flag|anthem|opposite|definition|motto|area) of (<random_place>|<random_place>|<random_title>|{noun})|
    who (invented|discovered|wrote|directed|painted|founded|composed|designed|starred in|{did}) (<random_title>|the {noun}|{organisation})|
    (who (is|was)|how (old|tall|rich) is|where was|when did we last hear of|what happened to|who married|what is the net worth of) {first_name} {surname}|
    when (was ({first_name} {surname} born|<random_place> founded|the {noun} (invented|discovered))|did ({first_name} {surname} (die|retire)|{country} become independent|the (war|empire|ice age) (end|begin)))|
    (what's|what is|which is|who has) the (biggest|smallest|oldest|longest|tallest|fastest|deepest|rarest|richest|most {quality}) {noun} (in the world|in <random_place>|ever|on earth)|
    why (do|don't|are|can't) ({plural}|people|we) (sleep|dream|exist|yawn|float|migrate|age|{quality}|have {plural})|why is (the sky blue|the sea salty|<random_place> so {quality}|<random_person> famous)|
    how (many (people live in <random_place>|legs does a {animal} have|{plural} are there in (the world|<random_place>)|(days|weeks) are in a year)|(big|old|{quality}) is (<random_place>|the (moon|sun|universe|earth))|long (do {plural} last|does a {animal} live))|
    (what (is|does) a {animal} (eat|called|sound like)|what is (a|an) {noun}[ made of| for]|what are {plural}[ made of]|where do {plural} come from|how (are {plural} made|do {plural} work)|what language do they speak in {country})|
    (what's the difference between|which is (older|bigger|better),) ({noun} (and|or) {noun}|<random_place> (and|or) <random_place>)|is (it true that <random_clause>|a {noun} a {noun}|<random_place> in {country}))
  random_idle_question: >-
    ((why|when|how) did <third_person> {verb} <random_object>|(did|will|does|can) <third_person> {verb} <random_object>|who {did} <random_object>[ <earlier>]|
    (how was|how did you like|who was at|did you enjoy) (your|the) (weekend|holiday|trip|party|wedding|exam|concert|interview|date|{noun})|
    (is|was|isn't) (<random_person>|<random_place>|<random_title>) [really |still |always ]{quality}|(what was i (saying|doing|thinking)|what do you mean|are you (serious|kidding|sure)|who knows|so what|who cares|isn't that {quality}|you know what i mean|really|how come))
  random_letter: "(a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z)"
  random_symbol: "({mark}|.|,|!|?|\"|'|:|-)"
  random_digits: "({0..199}|{1..9}{digit}{digit}[{digit}][{digit}]|{digit}.{digit}|{1..12}:(00|15|30|45))"
  random_gibberish: >-
    (<random_letter><random_letter>(j|q|x|z|k|v|f|g)[<random_letter>][<random_letter><random_letter>][<random_letter><random_letter><random_letter>]|<capital><capital>(J|Q|X|Z|K|V|F|G)[<capital>][<capital><capital>]|<syllable><rime>[<rime>]|
    <capital>[<capital>][-]<random_digits>|<random_letter>[<random_letter>]{mark}<random_letter>[<capital>]|(asdf|qwer|zxcv|hjkl|sdfg|jkl|aaa|mmm)[<random_letter>][<random_letter><random_letter>])
  random_spoken_word: >-
    ({noun}|{noun}|{plural}|{verb}|{did}|{doing}|{adjective}|{capitalized}|({first_name}|{surname}|{city})|(<syllable>[<rime>]|<random_name>)|
    ({small_word}|{small_word}|<random_gibberish>|<random_digits>|{hour}))
