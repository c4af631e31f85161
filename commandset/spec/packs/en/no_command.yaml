# English speech that asks no machine to do anything, and the grammar that other files build sentences from.
# An entry is never a request, nor a wish or complaint that implies one ("i need a towel", "it's too dark").
# Requests that some machine could serve are in topics.yaml, as are speech acts such as greetings, thanks and answers.
# Every expansion is a natural sentence: random words are in noise.yaml. Every wording is model-written.

chatter:
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<remark>"
  - "<remark>"
  - "<remark>"
  - "<everyday>"
  - "<everyday>"
  - "<everyday>"
  - "<everyday>"
  - "<compound_sentence>"
  - "<compound_sentence>"
  - "<compound_sentence>"
  - "<small_talk>"
  - "<trivia>"
  - "<trivia>"
  - "<trivia>"
  - "<hearsay>"
  - "<hearsay>"
  - "<idle_question>"
  - "<idle_question>"

rules:
  # Parts of sentences. A <thing> is singular and can follow "a".
  thing: >-
    (backpack|bag|basket|bicycle|blanket|book|bottle|bowl|box|bracelet|briefcase|bucket|calculator|camera|candle|chair|
    clock|coat|cushion|desk|dictionary|flashlight|folder|frying pan|guitar|hairbrush|hammer|handbag|hat|helmet|jacket|jar|
    kettle|keyboard|ladder|lamp|laptop|lunchbox|magazine|mirror|mug|necklace|notebook|painting|pen|phone|pillow|plate|purse|
    raincoat|rug|scarf|skateboard|stool|suitcase|sweater|table|tablet|teapot|tent|toaster|toolbox|towel|tray|vase|wallet|watch)
  object: "(the|the|the|the|the|my|my|my|this|that|his|her|the old|my old|the new|my new) <thing>"
  person: "({first_name}|{first_name}|{first_name}|{first_name}|{first_name} {surname}|my {relative}|my {relative}|(Mr.|Mrs.|Dr.|Ms.) {surname})"
  acquaintance: "({first_name}|{first_name}|my (cousin|sister|brother|niece|nephew|best friend|colleague|neighbor|roommate|friend {first_name}))"
  subject: "(i|I|we|he|she|they|<person>|<person>|<acquaintance>)"
  name: "{first_name}"
  place: "({city}|{city}|{city}|{city}|<nation>|<nation>|<province>|<town>)"
  nation: >-
    (Argentina|Australia|Austria|Belgium|Brazil|Canada|Chile|China|Colombia|Costa Rica|Croatia|Cuba|Denmark|Egypt|Estonia|
    Ethiopia|Finland|France|Germany|Ghana|Greece|Hungary|Iceland|India|Indonesia|Ireland|Italy|Jamaica|Japan|Kenya|Malaysia|
    Mexico|Mongolia|Morocco|Nepal|New Zealand|Nigeria|Norway|Peru|Poland|Portugal|Romania|Scotland|Senegal|South Africa|
    South Korea|Spain|Sweden|Switzerland|Tanzania|Thailand|Turkey|Uruguay|Vietnam|Wales|the Netherlands|the Philippines)
  province: >-
    (Alaska|Alberta|Arizona|Bavaria|California|Catalonia|Colorado|Cornwall|Florida|Hawaii|Kerala|Maine|Michigan|Montana|
    Normandy|Nova Scotia|Ohio|Ontario|Oregon|Provence|Queensland|Sicily|Tennessee|Texas|Tuscany|Utah|Vermont|Yorkshire)
  town: >-
    (Annecy|Asheville|Aspen|Banff|Bendigo|Boulder|Bozeman|Bruges|Burlington|Canterbury|Cedar Falls|Delft|Dundee|Duluth|Durham|
    Flagstaff|Fort Collins|Galway|Harrogate|Heidelberg|Inverness|Ithaca|Kelowna|Key West|Kilkenny|Lake Placid|Lucca|Monterey|
    Napier|Palm Springs|Penzance|Salem|Santa Cruz|Sarasota|Savannah|Sedona|Shrewsbury|Siena|Sintra|Springfield|St Albans|Whitby)
  title: >-
    (The (Last|Lost|Secret|Silent|Hidden|Golden|Forgotten|Broken|Distant|Burning|Endless) (Kingdom|Garden|River|City|Island|Road|Valley|Empire|Shore|Forest|Summer)|
    (Midnight|Summer|Winter|Autumn|Desert|Ocean|Neon|Electric|Northern|Wild|Silver) (Dreams|Rain|Hearts|Nights|Roads|Echoes|Blues|Shadows|Memories|Skies)|
    (Return to|Letters from|A Night in|Last Train to|Murder in|Lost in|Postcards from|The Road to|A Year in|Escape from) {city}|
    (Song|Children|House|Queen|King|Shadow|Heart|Legend|Daughter|Secrets) of the (Sea|North|Storm|Desert|Mountain|Night|Wind|Wolf|Sun|Forest)|
    ({first_name}'s (Song|Journey|Secret|Promise|War|Diary|Choice|Last Dance|Big Adventure)|(Finding|Saving|Dear|Searching for|The Ballad of) {first_name})|
    (Dancing|Alone|Walking|Singing|Strangers|Whispers|Footsteps|Voices) in the (Dark|Rain|Moonlight|Snow|City|Fog|Wild)|
    The (Baker|Painter|Sailor|Clockmaker|Spy|Widow|Captain|Thief|Magician|Beekeeper)'s (Daughter|Son|Apprentice|Secret|Tale|Promise|Return)|
    <famous_work>)
  famous_work: "(<novel>|<film>)"
  novel: "(Moby Dick|Jane Eyre|Dracula|Frankenstein|Little Women|The Hobbit|War and Peace|Great Expectations|Pride and Prejudice|The Great Gatsby|Don Quixote|Treasure Island|Animal Farm|Wuthering Heights|Dune)"
  film: "(Casablanca|Jaws|Titanic|Inception|The Godfather|Jurassic Park|Toy Story|The Matrix|Rocky|Psycho|Gladiator|Spirited Away|Forrest Gump|Star Wars|Parasite|Vertigo)"
  language: "(French|Spanish|German|Italian|Japanese|Chinese|Russian|Arabic|Korean|Portuguese|Hindi|Dutch|Polish|Turkish|Greek|Swedish|Swahili|Vietnamese|Mandarin|Hebrew|Thai|Ukrainian)"
  weekday: "(Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday)"
  month: "(January|February|March|April|May|June|July|August|September|October|November|December)"
  year: "{1960..2025}"
  day: "({1..28}|{4..20}th|(1st|2nd|3rd|21st|22nd|23rd|25th|28th))"
  ordinal_day: "({4..20}th|(1st|2nd|3rd|21st|22nd|23rd|25th|28th)|(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|twelfth|fifteenth|twentieth))"
  date: "(<month> <day>[, {2025..2030}]|the <ordinal_day> of <month>|{1..12}/{1..28}[/{2025..2030}]|[next |this ]<weekday>|<weekday> (morning|afternoon|evening|night)|tomorrow|today)"
  clock: "({1..12}[:(00|05|15|20|30|45)][ am| pm| AM| PM|pm|am]|{hour}( am| pm| o'clock)|(<spelled_count> (thirty|fifteen)|{5..11} in the (morning|evening))|{13..23}:(00|15|30|45)|(half past|quarter to|quarter past) {hour}|(noon|midnight))"
  spelled_count: "(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
  plural_count: "({2..12}|<spelled_count>)"
  duration: "(<plural_count> (minutes|hours|days|weeks)|({2..90}|fifteen|twenty|twenty five|thirty|forty|forty five|ninety) (seconds|minutes)|(a minute|an hour|half an hour|a day|a week|a month|a few minutes|a couple of hours|an hour and a half))"
  when: >-
    (today|tomorrow|tonight|later|this (morning|afternoon|evening|week|weekend)|next (week|month|<weekday>)|
    on <weekday>|at <clock>|in <plural_count> (hours|days)|on <month> <day>|tomorrow (morning|evening|at <clock>))
  where: "(in the <indoor_room>|in the <indoor_room>|(on|under|next to|behind|near) the (table|desk|sofa|bed|chair|bench|dresser)|(by|near) the (door|window|stairs|entrance))"
  indoor_room: "(attic|basement|bathroom|bedroom|dining room|garage|guest room|hallway|kitchen|laundry room|library|living room|lobby|lounge|office|study|workshop)"
  past_period: "(last (week|month|year|summer|winter|spring|weekend)|last <month>|a while ago|a few (weeks|months|years) ago|back in {1995..2024})"
  recent_time: "(yesterday|yesterday|last (night|week|weekend)|on <weekday>|last <weekday>|the other day)"
  future_period: "(next (week|month|year|summer|spring)|in <month>|in the (spring|fall|new year)|soon|in <plural_count> (weeks|months))"
  meal: >-
    (lasagna|curry|sushi|tacos|risotto|ramen|paella|dumplings|pancakes|pizza|falafel|chili|meatballs|salmon|steak|pad thai|
    fish and chips|mac and cheese|roast chicken|lentil soup|beef stew|burritos|spaghetti|fried rice|gnocchi|enchiladas|waffles)
  hobby: >-
    (gardening|pottery|photography|birdwatching|baking|knitting|woodworking|chess|fishing|calligraphy|salsa dancing|sailing|
    archery|astronomy|camping|sewing|beekeeping|painting|kayaking|origami|poetry|meditation|{sport}|{sport}|{sport}|{sport})
  instrument: "(piano|guitar|violin|cello|drums|flute|trumpet|saxophone|clarinet|banjo|harp|ukulele|accordion)"
  discipline: >-
    (biology|law|history|economics|medicine|architecture|philosophy|chemistry|physics|nursing|psychology|engineering|geology|
    journalism|linguistics|accounting|sociology|statistics|literature|politics|archaeology|marketing)
  profession: >-
    (a (teacher|nurse|pilot|chef|lawyer|dentist|plumber|carpenter|journalist|firefighter|librarian|mechanic|pharmacist|vet|
    photographer|translator|social worker|florist|farmer|surgeon|paramedic|baker|tour guide|bus driver|scientist)|
    a (teacher|nurse|doctor|designer|musician|programmer|banker|tailor|midwife|realtor)|an (accountant|architect|engineer|electrician|actor|editor|optician))
  wildlife: >-
    (owls|dolphins|elephants|penguins|bats|wolves|otters|camels|giraffes|whales|bees|crows|sharks|foxes|pandas|koalas|frogs|
    turtles|squirrels|hedgehogs|flamingos|gorillas|beavers|parrots|snakes|spiders|horses|goats|seals|lizards)
  pet: "(dog|cat|puppy|kitten|rabbit|hamster|parrot|guinea pig)"
  social_event: "(wedding|party|concert|reunion|conference|festival|barbecue|graduation|exhibition|parade|fundraiser|picnic|workshop|school play|housewarming)"
  event_rating: >-
    ([really |pretty |so ](fun|good|boring|long|crowded|interesting|tiring|moving|lively|chaotic|relaxed|well organized)|
    (fantastic|wonderful|unforgettable|a disaster|a blast|a huge success|a bit of a letdown|better than i expected|a waste of time))
  work_rating: "([really |pretty |so |a bit ](sad|confusing|predictable|slow|strange|depressing|silly)|(brilliant|hilarious|gripping|overrated|underrated|a masterpiece|a classic|worth the hype))"
  character_trait: >-
    (funny|generous|stubborn|shy|patient|competitive|talented|polite|ambitious|forgetful|organized|cheerful|modest|honest|
    dramatic|thoughtful|strict|chatty|optimistic|creative|superstitious|clumsy|witty|sarcastic|adventurous|sentimental)
  place_rating: "(beautiful|expensive|peaceful|touristy|charming|lively|scenic|crowded|interesting|pretty)"
  news_subject: "(the economy|climate change|the election|inflation|the housing market|space travel|social media|the strike|retirement|the Olympics|ancient Rome|electric cars|college tuition|the good old days|<discipline>|<hobby>)"
  # Statements. A <personal_clause> has no time, location or number, so that it can stand beside a command.
  personal_clause: >-
    (<acquaintance> (got (engaged|married|promoted|a new job|a tattoo|a scholarship|a raise|into college)|is (getting married|having a baby|writing a novel|buying a house|starting a business|changing careers|training for a marathon)|(passed|failed) the (driving test|entrance exam|audition))|
    <person> (is (learning|teaching|studying)|speaks [fluent |a little ]|wants to learn|used to teach) <language>|
    <person> (plays|is learning|used to play|wants to learn|teaches|has taken up) the <instrument>|
    <acquaintance> (is|used to be|wants to be|is training to be|is dating|married|works as) <profession>|
    <acquaintance> (is studying|studied|teaches|has a degree in|wants to study|is majoring in) <discipline>|
    <person> (has taken up|is really into|is obsessed with|has given up|loves|never liked|is surprisingly good at|got me into) <hobby>|
    (i'm (getting into|thinking of taking up|no good at|getting better at|hopeless at)|i (used to love|really enjoy|miss|never got into|gave up)) <hobby>|
    <person> (is|can be|has always been|used to be|seems) [so |very |really |pretty |quite ]<character_trait>|
    <person> (adopted|rescued|has|is getting|is looking after|has always wanted) a <pet>|
    <person> (loves|is scared of|is fascinated by|knows everything about|is writing a book about|likes drawing) <wildlife>|
    <person> (makes (amazing|the best|really good|terrible)|has never tried|can't stand|is crazy about|taught me to make) <meal>|
    (i (finally (finished|read)|just started reading|never finished|really enjoyed)|<person> (recommended|is reading|lent me|keeps quoting)) (<novel>|<title>)|
    (the|{first_name}'s) (wedding|party|concert|barbecue|graduation|exhibition|housewarming) was <event_rating>|
    (<title>|<film>|the sequel|the finale|that documentary) was <work_rating>|
    (my|her|his|{first_name}'s) [new ]<thing> was (a gift|a bargain|a birthday present|on sale|secondhand|a present from <person>)|
    ({first_name} and {first_name} (are (engaged|dating|cousins|old friends|getting married|not speaking)|broke up|had a baby|bought a house|started a band)|my <pet> is (adorable|so spoiled|getting old|such a character))|
    (i (had a dream|read an article|saw a documentary|heard a podcast)|<person> (gave a talk|wrote an essay|has strong opinions|keeps talking)) about (<news_subject>|<wildlife>))
  past_clause: >-
    (<subject> (went to|flew to|visited|moved to|got back from|spent a week in|took a trip to|went to a wedding in) <place>[ <past_period>]|
    <subject> (had|made|ordered|cooked) <meal> (for (lunch|dinner)[ yesterday| on <weekday>]|<recent_time>)|
    <subject> ((bought|ordered|got) a [new ]<thing>|(sold|returned|gave away) (the|that|the old) <thing>|borrowed a <thing> from {first_name})[ <past_period>]|
    (i|we|<acquaintance>) (ran into|had lunch with|caught up with|heard from|had an argument with|got a postcard from|went shopping with|sat next to) {first_name}[ <recent_time>]|
    <subject> (saw|spotted|photographed) (a (fox|deer|heron|hawk|raccoon|hedgehog|rainbow|woodpecker|squirrel)|an (owl|eagle)) (in the (park|woods)|by the (river|lake)|near the (station|school))[ <recent_time>]|
    <subject> (watched|saw|rewatched|fell asleep during|cried at the end of) (<film>|<title>)[ <recent_time>]|
    <subject> (played|watched) (tennis|golf|football|soccer|badminton|basketball|cricket|volleyball) [with {first_name} ]<recent_time>|
    <subject> (overslept|missed the (bus|train|flight)|got stuck in traffic|worked late|stayed home|got a haircut|went to the dentist|lost a bet|got a parking ticket|gave a speech|went jogging|donated blood|baked a cake) <recent_time>|
    <subject> (grew up|spent a year|studied|used to live|used to work|got married|went to school|bought a house) in <place>|
    the <social_event> [<recent_time> ]was <event_rating>|
    <person> (gave|lent|bought|sent) me (a|this|that) <thing>[ for my birthday| for Christmas| <past_period>]|
    (the (government|council|mayor|committee|governor|senate)|officials|lawmakers) (announced|approved|rejected|debated|defended|postponed|criticized) the [new ](budget|plan|tax cut|housing bill|trade deal|pension reform|stadium project|smoking ban)[ <recent_time>])
  clause: >-
    (<personal_clause>|<personal_clause>|<personal_clause>|<personal_clause>|<personal_clause>|<past_clause>|<past_clause>|<past_clause>|<past_clause>|
    (<place> is ([really |very |so |pretty ]<place_rating>|(lovely|beautiful|busy|at its best) in (<month>|the (spring|summer|autumn)))|
    <acquaintance> (lives in|is from|works in|has family in|is on vacation in|has never been to|is stuck in) <place>)|
    ((i'm|we're|they're|<acquaintance> is) (going to|moving to|flying to|visiting|off to|starting a job in) <place> <future_period>|
    (the <social_event>|my (exam|interview)|the (final|election)) (is|has been moved to) (<weekday>|next (week|month|<weekday>)|<month> <day>)|
    (rents|house prices|wages|taxes|train fares|groceries|ticket prices) (went up|have gone up|are going up|came down|keep rising) (again|this year|in <place>)))
  remark: >-
    (<clause>|(i heard|apparently|turns out|i can't believe|guess what,|by the way,|you know,|believe it or not,|i forgot to mention that|did i mention that) <news_clause>|
    (i think|i guess|i heard|apparently|it seems|i'm pretty sure|it turns out|i had no idea|i just found out|i keep forgetting that) <news_clause>)
  # News of another person, which can follow "i heard".
  news_clause: >-
    (<acquaintance> (got (engaged|married|promoted|a new job|a scholarship|a <pet>)|is (getting married|writing a book|selling the house|going back to school|quitting)|won (an award|the lottery|a competition))|
    <acquaintance> (is moving to|grew up in|used to live in|has a cousin in|spent a year in|bought an apartment in) <place>|
    <person> (speaks <language>|plays the <instrument>|used to be <profession>|studied <discipline>|is into <hobby>|is afraid of <wildlife>|hates <meal>)|
    <acquaintance> (works at|used to work for|got a job at|has an interview at) (Google|Amazon|Boeing|Costco|Disney|Ikea|Microsoft|NASA|Nike|Samsung|Siemens|Starbucks|Toyota|the BBC|the Red Cross|a bank|a bakery|a law firm)|
    (the <social_event> (was cancelled|got postponed|went really well|is in <month>|is on <weekday>)|{first_name} and {first_name} (broke up|are engaged|are related|went to school together|are moving to <place>)))
  hearsay: >-
    (({first_name}|{first_name}|he|she|someone|my (mom|dad|aunt|boss|uncle)|the {role}) (said|says|told me|mentioned|was saying|claims|swears) [that ]<news_clause>|
    (did you (know|hear) [that ]|is it true that|according to {first_name},|word is that|i wonder if|isn't it funny that|who told you that) <news_clause>|
    (what did (he|she|they|<person>) (say about|think of|make of)|did (he|she|they|<person>) (mention|say anything about|ask about|enjoy)) the <social_event>)
  everyday: >-
    ((i|we) had (a (great|long|rough|weird|quiet|busy|productive|lazy)|such a (good|long|strange)) (day|week|night|weekend|morning)[ at work| at home| with {first_name}]|
    (i've (always wanted to (visit|see|live in)|never been to|heard good things about)|we're saving up for a trip to|i have fond memories of|we spent our honeymoon in) <place>|
    (when i was (a kid|younger|little|at school)|as a child|growing up|years ago)[,] i (loved <hobby>|hated <meal>|had a <pet>|wanted to be <profession>|played the <instrument>|lived in <place>|was scared of <wildlife>)|
    if i (won the lottery|had more time|were younger|could start over)[,] i'd (move to <place>|take up <hobby>|learn <language>|study <discipline>|get a <pet>|learn the <instrument>)|
    my (favorite|favourite) ((color|colour) is {colour}|(food|meal|dish) is <meal>|(film|movie) is <film>|(book|novel) is <novel>|city is {city}|sport is {sport}|animal is the {animal}|month is <month>|subject was <discipline>)|
    (the (meeting|interview|exam|trip|presentation|match|audit|rehearsal|lecture)|my (interview|exam|presentation)) (went (well|badly|fine|on forever|better than expected)|was (cancelled|a disaster|exhausting)|got moved to <weekday>|ran late)|
    (the (kids|neighbors|students|twins|in-laws)|{first_name} and {first_name}) (are (away this week|arguing again|getting along|visiting <place>|learning <language>|really into <hobby>)|had a great time[ at the <social_event>| in <place>])|
    (<acquaintance>|the {role}) (is (off sick|on leave|on vacation|retiring|in a good mood|turning {25..65} <future_period>)|owes me (<plural_count> (dollars|euros|pounds)|a favor|lunch|an apology)|has a point|never answers my texts)|
    (i'm (looking forward to|nervous about|excited about|helping to organize)|everyone's talking about|we weren't invited to|i have nothing to wear to|<person> didn't show up to) the <social_event>|
    (we (talked|argued|chatted)|they were (talking|arguing)|<person> went on) about <news_subject> (all (night|evening|afternoon)|for hours|over (dinner|lunch|coffee)|<recent_time>)|
    (i've had|we've had|<person> has had) (this|that|the same) <thing> (for (years|ages|<plural_count> years)|since ({1995..2022}|college))|
    (scientists|researchers|biologists) (are studying|have been tracking|published a paper on|are worried about|still know very little about) <wildlife>|
    (our team|the home team|{city}) (won|lost) (the (final|match|derby|championship)|on penalties|in overtime|by <plural_count> points)[ <recent_time>]|
    (i prefer ({city} to {city}|<hobby> to <hobby>|<meal> to <meal>)|(<language>|<discipline>|the violin|<hobby>) is (harder|easier|more fun|more interesting) than (i thought|i expected|people think))|
    (it (rained|snowed|poured|was sunny|was foggy) (all (day|week|weekend)|the whole time)|the (weather|food|hotel|scenery|nightlife) was (amazing|awful|lovely|disappointing)) (in|when we were in) <place>)
  compound_sentence: >-
    (<subject> (went to|visited|spent a week in|spent the summer in) <place>[ <past_period>] (and (loved it|had a great time|came back with a tan|took hundreds of photos|didn't want to leave)|but (it rained the whole time|didn't like it much|found it too touristy))|
    (i|we|<person>) (tried|took up|got into) <hobby>[ <past_period>] (but (gave up after a month|got bored|never had the time|found it too hard)|and (never looked back|made lots of friends|really enjoyed it))|
    (i|we|<person>) (missed|skipped|arrived late for|couldn't make it to) the <social_event> because (the (train|flight|bus) was delayed|the car broke down|the babysitter cancelled|of (work|the snow|the traffic|a migraine))|
    (i|we|<person>) (made|cooked) <meal> (for {first_name}|<recent_time>|for the first time) (and (everyone loved it|it turned out great|there were no leftovers)|but (nobody was hungry|used too much salt|it didn't turn out well))|
    <acquaintance> (studied <discipline>|grew up in <place>|trained in {city}) (and|but) (is now|now works as|ended up as) <profession>|
    (i|we|<person>) (met|got to know|first met) {first_name} (while (studying|working|living|traveling) in <place>|at a <gathering> in {city})|
    (although|even though) (i|we) (studied <language> for years|took <language> at school), (i can barely speak it|i've forgotten most of it|i still can't follow a conversation)|
    (i|we) (watched <film>|read <novel>|saw <title>) (and (thought it was <work_rating>|really liked it)|but (didn't get the ending|couldn't get into it)|because <person> (recommended it|kept talking about it))|
    <acquaintance> (is learning <language>|is saving money|sold the house|quit work) (to (travel the world|move abroad|study overseas)|and (seems much happier|won't stop talking about it))|
    (i was going to|i meant to) (visit|write to|have lunch with) <person>[ <recent_time>], but (something came up|i ran out of time|it slipped my mind))
  gathering: "(wedding|party|concert|conference|festival|barbecue|workshop)"
  # Sayings and reactions that are neither an answer nor addressed to a machine.
  small_talk: >-
    (what a (day|game|week|surprise|coincidence|small world|story|year it's been)|
    (time flies|life is good|better late than never|it is what it is|you never know|that's life|easier said than done|go figure|practice makes perfect|every cloud has a silver lining|old habits die hard|it takes all sorts)|
    (you learn something new every day|some things never change|stranger things have happened|those were the days|you can't win them all|the grass is always greener|only time will tell)|
    (this (week|month|year)|the (summer|weekend|semester)) (has flown by|went by so fast|feels endless|is almost over)|
    (i can't believe it's|it's hard to believe it's|it's) (already|almost|nearly) (<weekday>|<month>|the weekend|summer|Christmas)|
    (it's|that's) (a long story|a small world|a funny old world|news to me|beside the point|water under the bridge|the story of my life)|
    (that|this) (reminds me of|brings back memories of|makes me think of) (<place>|my childhood|college|my first job|{first_name})|
    i was (just thinking out loud|talking to (myself|{first_name}|someone else|the (dog|cat))|miles away|just daydreaming))
  # Questions
  celebrity: >-
    (Albert Einstein|Marie Curie|Mozart|Shakespeare|Picasso|Napoleon|Jane Austen|Nelson Mandela|Frida Kahlo|Isaac Newton|Gandhi|
    Charles Darwin|Beethoven|Abraham Lincoln|Ada Lovelace|Van Gogh|Galileo|Mark Twain|Rosa Parks|Nikola Tesla|Confucius|Elvis)
  invention: "(telephone|bicycle|printing press|microscope|steam engine|zipper|compass|typewriter|parachute|ballpoint pen|helicopter|piano|sewing machine|thermometer|paper clip)"
  trivia: >-
    ((what's|what is|whats) the (population|capital|currency|national (dish|anthem|sport|animal)|official language) of <nation>|what's the (highest mountain|longest river|largest city) in <nation>|
    (who (wrote <novel>|(directed|starred in) <film>|invented the <invention>)|(when|where) was the <invention> invented|what year did <film> come out|what is <novel> about)|
    (who was <celebrity>|(when|where) was <celebrity> born|(when|how) did <celebrity> die|what is <celebrity> (famous|known) for|was <celebrity> (ever married|left-handed|rich))|
    (when was {city} founded|what is <place> (famous|known) for|how many people live in <place>|what country is {city} in|how did <place> get its name)|
    (what's|what is|which is) the (biggest|smallest|oldest) (city|lake|island|university|castle|museum|church|national park) in (the world|Europe|Asia|Africa|<nation>)|
    (what do <wildlife> eat|where do <wildlife> (live|sleep)|how do <wildlife> (communicate|find food|survive the winter)|(do|can) <wildlife> (dream|swim|see in color|recognize faces)|how (big|old) do <wildlife> get)|
    (why (is the (sky blue|sea salty)|do (we (dream|yawn|get hiccups)|cats purr|leaves change color|onions make you cry|stars twinkle|birds migrate))|what causes (earthquakes|rainbows|tides|thunder|volcanoes|the seasons|inflation|jet lag))|
    (how (is (glass|paper|cheese|chocolate|steel|silk|soap|rubber|wine|concrete) made|does a (compass|microwave|jet engine|telescope|vaccine|submarine|magnet) work)|what languages do they speak in <nation>)|
    (what's the difference between (a frog and a toad|a moth and a butterfly|a violin and a viola|a virus and a bacterium|an alligator and a crocodile|jam and jelly|a comet and an asteroid)|which is (older|bigger), {city} or {city}|is <nation> bigger than <province>))
  idle_question: >-
    ((why|when) did <acquaintance> (move to <place>|give up <hobby>|take up <hobby>|become <profession>|get a <pet>|start learning <language>)|
    does <person> still (live in <place>|play the <instrument>|work as <profession>|teach <discipline>|have that <pet>)|
    (how was|who was at|who else went to|who organized|who paid for|did <person> go to|is <person> coming to|how many people came to) the <social_event>|
    has <person> ever (been to <place>|tried <meal>|seen <film>|read <novel>|tried <hobby>)|
    (is|isn't|wasn't) <acquaintance> (from <place>|<profession>|married to {first_name}|related to {first_name}|in a band)|
    (where did <person> (buy|get) that <thing>|how (do {first_name} and {first_name} know each other|did {first_name} and {first_name} meet)|whatever happened to {first_name}[ {surname}]|why is <person> always so <character_trait>))
  # Parts of codes, and of the invented words in the {word} list
  vowel: "(a|a|e|e|i|i|o|o|u|y|ai|ee|oo|ou|ea|ia)"
  rime: "<vowel>(n|r|l|s|m|t|d|k|x|z|ng|ck|nd|sh|ll|ss|tt|ff|rt|ble|ty|)"
  syllable: "(b|c|d|f|g|j|k|l|m|n|p|qu|r|t|v|x|z|bl|ch|cl|dr|fl|gl|gr|pl|pr|sk|sl|sn|sp|sw|th|tr|zz)<vowel>(n|r|l|m|d|g|b|p|v|nk|mp)"
  capital: "(A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z)"
