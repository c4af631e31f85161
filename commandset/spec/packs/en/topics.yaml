# What people ask of assistants and machines, by topic. A topic gives no-action rows to a robot that cannot serve it.
# Its keywords are the distinctive words that any tool on the topic would use, and its sentences stay on the topic:
# a tool that uses a keyword drops the whole topic. Every wording is model-written.
# A sentence that starts with a verb may be wrapped as "could you ...", so only a request starts with one.
# <lead_in> precedes a question that would start with the verb "do".

topics:
  weather:
    keywords: [weather, forecast, rain, snow, sunny, wind, storm, umbrella, outlook, raining, hail, fog,
      frost, humid, cloudy, thunder, temperature, pollen, uv, outside, raincoat, sunscreen, flood]
    sentences:
      - "(what's the (weather[ like]|forecast)|how's the weather|what will the weather be like)[ in <place>][ <upcoming>]"
      - "<tell> the [weather |local |weekend ]forecast[ for <place>][ <upcoming>]"
      - "[{city} ]weather[ update][ <upcoming>]"
      - "(will it|is it going to|is it supposed to) (rain|snow|hail|clear up|be (sunny|windy|cloudy|foggy|humid|stormy|nice out|frosty|mild))[ in <place>| here][ <upcoming>]"
      - "(will i need|should i (take|pack|wear)) (an umbrella|a raincoat|sunscreen|snow boots)[ in <place>][ <upcoming>]"
      - "(is there|any chance of|are we expecting|what are the odds of) (rain|snow|a storm|fog|thunder|frost|sunshine|a heatwave)[ in <place>| near <town>][ <upcoming>]"
      - "(how (windy|humid|hot|cold|warm|chilly) (will it (be|get)|is it going to be)|will it be (hot|cold|warm|chilly|freezing)) in <place>[ <upcoming>]"
      - "(what's the (high|low|uv index|pollen count|wind speed|dew point|outlook)|how much (rain|snow) will fall) in {city}[ today| tomorrow]"
      - "(i'm (going|driving|flying) to <place>|we're having a (picnic|barbecue|wedding)) <future_day>, (what will the weather be like|will it stay dry|should i expect rain)"
      - "<wish> (know|see|check) (the (weather|forecast) (for|in|around) <place>|(if|whether) it will (rain|snow|be sunny) in <place>)[ <upcoming>]"
      - "(are there any <weather_hazard> (warnings|alerts)|is there a <weather_hazard> (warning|alert)) (for|in) (<place>|my area)"
      - "(is it (raining|snowing|sunny|windy|foggy|nice)|what's it like) (outside|out there|in <place>)[ at the moment| now| today]"
  music:
    keywords: [music, song, songs, track, album, artist, playlist, play, tune, listen, audio, spotify, sing,
      band, media, stream, shuffle, hear]
    sentences:
      - "<please>(play|put on|stream|queue up|shuffle|let me hear) ({song_title}|some {genre}[ music]|<performer>|something by <performer>|<song_by_artist>)[ on <music_service>]"
      - "<wish> (hear|listen to) ({song_title}|{genre}|<performer>|the [latest |new |first ](song|album|track|record) (by|from) <performer>|music from {1960..2024})"
      - "<please>play (a (relaxing|happy|slow|cheerful|romantic|mellow|lively|quiet) (song|tune|playlist|mix)|a song (from {1960..2024}|by <performer>)|the (song|track) {song_title}|the {film_title} soundtrack|my {playlist_name} playlist)"
      - "((next|previous|skip this|replay this|pause the|resume the|who sings this|what's this) (song|track))"
      - "(some|more) {genre}[ music] please"
      - "(i'm in the mood for|how about|i feel like|let's hear|throw on|hit me with) (some {genre}|<performer>|something[ upbeat| mellow| new| old] by <performer>|some (rock|pop|soul|jazz|funk|country|reggae) from the (sixties|seventies|eighties|nineties))"
      - "<please>((open|launch) <music_service> and|use <music_service> to) play ({song_title}|<performer>|{genre})"
      - "<please>play (the (best|greatest|top|biggest) (hits|songs|tracks) (of|by) <performer>|anything (by|from) <performer>|music for (studying|cooking|running|sleeping|reading|driving|working out|a party)|the (new|first|latest) (single|album|record) by <performer>)"
  playlists:
    keywords: [playlist, playlists, song, track, album, music, artist]
    sentences:
      - "<please>((add|save) <playlist_entry> to|put <playlist_entry> (on|in)) (my|the|our) ({playlist_name}|{genre}) playlist"
      - "<please>((create|make|start) a [new ]playlist (called {playlist_name}|for (running|studying|the party|the road trip|dinner))|(delete|rename|share) (my|the) ({genre}|{playlist_name}) playlist)"
      - "(my|the) {playlist_name} playlist (needs|should have|is missing) ({song_title}|<performer>)"
      - "<wish> ((add|save) <playlist_entry> to|put <playlist_entry> on) (my|our) playlist[ called {playlist_name}| named {playlist_name}]"
      - "<please>(remove|take|drop) ({song_title}|this song) from (my|the) ({playlist_name}|{genre}) playlist"
      - "this (song|track|album) (belongs|should go) (in|on) my ({playlist_name}|favorites) playlist"
  radio:
    keywords: [radio, podcast, station, audiobook, episode, tune, fm]
    sentences:
      - "<please>(tune [in ]to|put on|switch to) ((Classic|Jazz|Kiss|Capital|Heart|Smooth) FM|{88..107}.(1|3|5|7|9)[ FM]|a (jazz|rock|news|pop|country|classical|talk) station|[local |public |college ]radio station {88..107}.(1|3|5|7|9)|Radio {1..6})"
      - "<please>(play|download|resume) (the audiobook of {book_title}|a podcast about {study_subject}|the (latest|next) episode of (my|that|the) [history |science |comedy |true crime ]podcast)"
  volume:
    keywords: [volume, louder, quieter, mute, unmute, sound, loud, speaker]
    sentences:
      - "<please>(turn|crank|bring|put) the (volume|sound) (up|down)[ a bit| to {5..100,5}]"
      - "<please>(mute|unmute) (the (sound|speaker|speakers)|yourself)"
      - "[a bit |much ](louder|quieter)"
      - "<please>(set|raise|lower|increase|reduce) the volume[ to {5..100,5}[ percent]]"
  television:
    keywords: [tv, television, channel, movie, film, video, episode, subtitles, netflix, show, series, watch,
      stream, season, documentary]
    sentences:
      - "<please>(put on|stream|play) ({film_title}|the next episode[ of {series_title}]|a (comedy|thriller|western|cartoon|documentary)) on (the tv|Netflix|the big screen)"
      - "<please>((switch|change|flip) to channel {2..60}|change the channel|turn (on|off) the (tv|television|subtitles))"
      - "what's on (tv|television|channel {hour})[ <upcoming>]"
      - "<wish> watch ({film_title}|{series_title}|a (movie|film|documentary) about {study_subject}|something (funny|scary|light|romantic|short|new))"
      - "<please>((pause|resume) the (movie|film|show|episode)|(rewind|fast forward) the (movie|film|show|episode)[ by {2..30} (seconds|minutes)])"
      - "(which (channel|streaming service) is {series_title} on|when does the new season of {series_title} (start|come out)|who (is|stars|plays the lead) in {series_title})"
  cinema:
    keywords: [movie, movies, film, films, cinema, theater, theatre, showtimes, screening, multiplex]
    sentences:
      - "(what|which) (movies|films) are (on|showing|out|playing)[ at the (Odeon|Regal|Rialto|Plaza|Roxy|local) (cinema|theater)| in <place>| nearby][ <upcoming>]"
      - "(when|where|what time) is {film_title} (showing|screening|playing)[ in <place>| near me][ <upcoming>]"
      - "<tell> the (showtimes|cinema listings|movie times|film program)[ for {film_title}| in {city}][ <upcoming>]"
      - "(is {film_title} (still in cinemas|out yet)|{plural_count} cinema tickets for {film_title}[ <upcoming>])"
      - "(is (there anything good|{film_title}|the new (Pixar|Bond|Marvel|Disney) film) on at|what's showing at|i need the screening times for) (the (cinema|movies|drive-in|multiplex)|{surname} (Cinemas|Theatres))[ <upcoming>]"
      - "<wish> (see|catch) (a (comedy|horror|kids'|sci-fi|family|superhero) (movie|film)|{film_title}) at the (cinema|theater)[ closest to me| in {city}][ <upcoming>]"
  books:
    keywords: [book, books, novel, author, library, chapter, read]
    sentences:
      - "<please>(find|find me|borrow|look for) (the (book|novel) {book_title}|a (book|novel) (about {study_subject}|by {author_name}))"
      - "<please>read [me ](the next chapter|chapter {hour}[ of {book_title}]|a bedtime story)"
      - "(does the library have|who is the author of|how many chapters are in) {book_title}"
      - "<wish> (read|borrow|listen to) (the (book|novel) {book_title}|something by {author_name})"
      - "(what should i read next|when is my library book due|what's the plot of {book_title}|is {book_title} out in paperback)"
  searching:
    keywords: [search, google, internet, web, lookup, wikipedia, website, browse, find, look, information,
      online, article, lyrics]
    sentences:
      - "<please>(search [the web |online ]for|google|look up|find information (on|about)|do a search on) (<search_query>|{film_title}|{author_name}|<place>)"
      - "(i'm looking for|where can i (find|get hold of)|help me track down) (the (show|series) {series_title}|the trailer for {film_title}|a copy of {book_title}|an article about {study_subject})[ online]"
      - "<please>open (the {organisation} website|wikipedia|(bbc|google|amazon|ebay|reddit|imdb).com)"
      - "<please>(find|pull up|search for) (the tv show {series_title}|the (soundtrack of|trailer for) {film_title}|the lyrics to {song_title}|a (documentary|website|blog|video) about {study_subject})"
      - "(what does (the internet|wikipedia|google) say about|i need (some |more |)information (on|about)|any articles (on|about)) ({author_name}|{film_title}|{study_subject}|<place>)"
  ratings:
    keywords: [rate, rating, review, stars, score, feedback, thumbs]
    sentences:
      - "<please>rate <rated_work> ({2..5} stars|{1..5} out of 5|{1..10} out of 10|(two|three|four|five) stars)"
      - "(i'd give|give|i give) (<rated_work>|<eatery>) (one star|{2..5} stars|(two|three|four|five) stars)"
      - "<please>(leave|write|post) a [good |bad |short |positive |glowing |five star ]review (of|for) (<rated_work>|<eatery>)"
      - "(what's the rating (of|for)|how are the reviews for) (<rated_work>|<eatery>)"
      - "<rated_work> (deserves|gets|is worth) ((two|three|four|five) stars|{1..10} out of 10)"
      - "<wish> (rate|review|give a rating to|leave feedback on) (<rated_work>|my last (order|ride|stay))"
      - "(thumbs (up|down) for|put {2..5} stars on) <rated_work>"
  restaurants:
    keywords: [restaurant, reservation, reserve, book, table, cuisine, dine, dinner, lunch, brunch, eat,
      diner, steakhouse, pub, booth]
    sentences:
      - "<please>(book|reserve|get us|find us) a table[ for {plural_count}[ people]| for <person> and me][ at <eatery>| in {city}][ <booking_time>]"
      - "<wish> (eat|dine|have dinner|book a table|make a reservation) at (<eatery>|a (nice|good|cheap|quiet) <restaurant_kind>)[ in {city}][ <booking_time>| with <person>]"
      - "(find|recommend|is there|i need) a (good|cheap|quiet|fancy) (<restaurant_kind>|steakhouse|pizzeria|pub|diner|brunch place) (near me|in {city}|around here|with outdoor seating)"
      - "(i need|we'd like|can you get|is there) a (table|dinner reservation|lunch reservation|booth) for {plural_count}[ at <eatery>| somewhere (quiet|nice|cheap|romantic)][ in {city}][ <booking_time>]"
      - "(<person> and i|the {plural_count} of us|my {relative} and i) (want|would like) to (eat out|have brunch|get {cuisine} food|go for dinner)[ in {city}][ <booking_time>]"
      - "<please>(cancel|change|confirm) (my|our) (table|reservation) at <eatery>"
  takeaway:
    keywords: [order, takeaway, takeout, pizza, food, menu, meal, delivery, deliver]
    sentences:
      - "<please>order ({takeaway_dish}|some {cuisine} food|takeout|a large pizza)[ from <eatery>][ for {plural_count}| for (lunch|dinner|tonight)]"
      - "(what's on the menu[ (today|tonight)]|does <eatery> do takeaway|how long until my takeout comes)"
      - "(i feel like|let's get|can we get) ({cuisine} food|pizza|sushi|a curry) (delivered|to go|for takeout)[ (today|tonight)]"
      - "(which places deliver {takeaway_dish}|how much is delivery from <eatery>|reorder my usual meal)"
  recipes:
    keywords: [recipe, recipes, ingredients, cook, cooking, bake, dish, meal, food, substitute]
    sentences:
      - "(how do (i|you) make|what goes (in|into)|what can i serve with|how long does it take to make|what are the ingredients for) {recipe_dish}"
      - "(give me|show me|find me|look up|i need|i'd like) a [quick |healthy |simple ]recipe (for {recipe_dish}|with {savory_ingredient})"
      - "what (can i use instead of (butter|eggs|milk|sugar|flour|cream|yeast|garlic|buttermilk|soy sauce)|should i cook[ tonight| tomorrow| for (dinner|lunch)]|can i (cook|make) with [leftover ]{savory_ingredient})"
      - "(walk me through|read me|find|i need) (the|a) recipe for {recipe_dish}"
      - "(how much (rice|pasta|chicken|beef|couscous|salmon) do i need for {plural_count} people|what's the next step in the recipe|what temperature do i bake (bread|cookies|lasagna|salmon|muffins|brownies|potatoes) at|give me some dinner ideas)"
  cooking:
    keywords: [cook, oven, bake, fry, boil, stir, chop, microwave, stove, grill, kitchen, blend, preheat,
      roast, steam, slice, peel, toast, defrost, dinner, meal, food]
    sentences:
      - "<please>((cook|fry|grill|roast|defrost) (the|some) (chicken|fish|sausages|salmon|steak|pork|shrimp|bacon)|(boil|steam|cook) the (rice|potatoes|carrots|broccoli|peas|dumplings|eggs)[ for {5..20} minutes]|bake the (bread|cake|cookies|muffins|lasagna|pie)[ for {15..45,5} minutes])"
      - "<please>(preheat|set|heat) the oven to {150..250,10}[ degrees]"
      - "<please>(turn (on|off) the (oven|stove|hob|grill)|cook (dinner|lunch|breakfast)[ for {plural_count}])"
      - "<please>((chop|slice|peel|dice) (the|some) (onions|carrots|potatoes|apples|garlic|tomatoes|pears)|(stir|microwave|reheat) the (soup|stew|sauce|curry|oatmeal|chili)|toast (the|some) (bread|bagels|nuts))"
  drinks:
    keywords: [coffee, tea, drink, brew, espresso, kettle, pour, beverage, cocktail, latte, cappuccino, juice,
      wine, beer, serve, mojito, martini, margarita, americano]
    sentences:
      - "<please>((make|brew) [me ](a|another) [strong |large |small ](coffee|tea|americano|chai)[ with (milk|sugar|honey)]|pour [me ](a|another) glass of (water|juice|lemonade|milk|red wine|white wine|cola)|mix [me ](a|another) (mojito|martini|margarita|gin and tonic))"
      - "<please>(put the kettle on|start the coffee (machine|maker)|descale the kettle)"
      - "(i'd (like|love)|can i (have|get)|i could use|how about) (a|another) (cup of (coffee|tea)|latte|double espresso|cappuccino|cocktail|cold drink)"
      - "(one (coffee|tea|latte|americano)|two (coffees|teas|lattes|cappuccinos))[ with (milk|sugar|oat milk)] please"
  nutrition:
    keywords: [calories, nutrition, diet, protein, carbs, healthy, fat, sugar, gluten, food, vegan, fiber,
      salt]
    sentences:
      - "how (many calories are|much (protein|sugar|fat|fiber|salt) is) [there ]in {food}"
      - "(is (rice|pasta|tofu|hummus|oatmeal|sushi|popcorn|couscous|peanut butter)|are (bagels|lentils|noodles|pretzels|fries|dumplings)) (healthy|gluten free|vegan|fattening|good for me)"
      - "<please>(log|track) {150..900,10} calories[ for lunch]"
  shopping:
    keywords: [buy, purchase, order, shop, shopping, cart, price, store, refund, coupon, discount, sell,
      exchange, deal, basket, retail]
    sentences:
      - "<please>(buy|purchase|order[ me]) (a new {retail_product}|(some|more) {household_supply})[ from <retailer>| online]"
      - "(how much is|where can i buy|what's the [best ]price for|can you find a good deal on|how much would i pay for) a [new ]{retail_product}"
      - "<wish> (return|exchange|get a refund for) (this {retail_product}|these (shoes|jeans|boots|headphones|gloves|curtains))"
      - "<wish> (buy|order|shop for) (a new {retail_product}|a <common_colour> <garment>|a (gift|present) for <person>)[ for under {20..200,10} (dollars|euros|pounds)]"
      - "<please>(add {household_supply} to my (cart|basket)|compare prices (for|on) {household_supply}|apply the coupon|cancel my last order)"
      - "does <retailer> (sell|stock) {household_supply}"
  lists:
    keywords: [list, lists, todo, checklist, groceries, shopping]
    sentences:
      - "<please>(add ({food}|{household_supply}|{food} and {household_supply}) to|put ({food}|{household_supply}) on) (my|the) (shopping|grocery) list"
      - "<please>(remove|cross|take) ({food}|{household_supply}) off (my|the) list"
      - "(what's on|read me|clear|start|share) (my|the) (shopping|grocery|to-do|packing|wish|reading) list"
      - "(we need|we're out of|don't let me forget) {household_supply}, (put that on|add that to) the list"
      - "(did i put {food} on (my|the) list|how many things are on my list|make a new list (for|called) (groceries|camping|chores|gifts|school supplies)|tick off {food})"
      - "<please>add (<chore> to my to-do|(my passport|sunscreen|a swimsuit|socks|a towel|hiking boots) to my packing|a {retail_product} to my wish) list"
  parcels:
    keywords: [parcel, package, tracking, shipment, courier, ship, postage, order]
    sentences:
      - "(where is|when will i get|track|what happened to|has anyone signed for) my (parcel|package|order|shipment)[ from <retailer>]"
      - "how much is (postage|shipping) to <place>"
  alarms:
    keywords: [alarm, alarms, wake, snooze]
    sentences:
      - "<please>((set|create) an alarm[ for <wake_time>][ tomorrow| on <weekday>]|(cancel|delete|change) (my|the) [<wake_time> ]alarm)"
      - "<please>wake me[ up] ((at <wake_time>|early)[ tomorrow]|in <short_duration>)"
      - "(snooze[ for {5..20,5} minutes]|what alarms (are set|do i have)|is my alarm on)"
      - "(i need to be up|get me up|i have to wake up) (at|by) <wake_time>[ tomorrow| on <weekday>]"
      - "<please>(turn off|switch off|remove|disable) (all my alarms|my <wake_time> alarm|the weekend alarm)"
  timers:
    keywords: [timer, countdown, stopwatch]
    sentences:
      - "<please>(set|start) a (timer|countdown) for <short_duration>"
      - "({2..60} minute timer|how long is left on the timer|cancel the timer|add <short_duration> to the timer|start the stopwatch)"
  reminders:
    keywords: [remind, reminder, reminders, nudge, ping, forget]
    sentences:
      - "<please>remind me (to <chore>|about <appointment>)[ <booking_time>]"
      - "<please>((set|add|make) a reminder[ to <chore>| for <date>]|delete (my|the) reminder (to <chore>|about <appointment>))"
      - "what are my reminders[ for <date>]"
      - "(don't let me forget|give me a nudge|ping me) (to <chore>|about <appointment>) <booking_time>"
      - "(did i set a reminder (for|about) <appointment>|clear (all |)my reminders)"
  calendar:
    keywords: [calendar, meeting, appointment, schedule, event, agenda, plans, invite, busy, slot,
      availability]
    sentences:
      - "<please>((schedule|set up|arrange) (a meeting|an appointment|a lunch date|a review|a catch-up)[ with <person>][ <booking_time>]|(cancel|postpone) <appointment>|move <appointment> to <date>)"
      - "(what's on my (calendar|agenda|schedule)|am i free|are there any (meetings|appointments|plans)|clear my calendar) <upcoming>"
      - "when is my (next meeting|(dentist|doctor's|hair|vet|eye|physio) appointment|meeting with <person>)"
      - "<please>put (<appointment>|{first_name}'s birthday) in my calendar[ for <date>]"
      - "(what am i doing|what have i got on|is anything scheduled|how does my schedule look) <upcoming>"
      - "<please>(block (out|off) (an hour|half an hour|two hours|some time)|add an event called <event_name>|find a slot for <person> and me) <upcoming>"
      - "(who's coming to|where is|how long is|invite <person> to) the ({1..5} o'clock |<weekday> |team |budget )meeting"
  clock:
    keywords: [time, date, clock, day, timezone, year, sunrise, sunset]
    sentences:
      - "(what time is it|what's the time|<tell> the time)[ in <place>| now]"
      - "(what's the date[ today| tomorrow]|what day is it[ today| tomorrow]|what's today's date|what year is it)"
      - "(how many days (until|since)|what day of the week is) (<month> <day>|Christmas|Easter|my birthday)"
      - "(what time zone is <place> in|when is (sunrise|sunset)[ in <place>])"
  calls:
    keywords: [call, phone, dial, ring, voicemail, contact, facetime, redial, hang]
    sentences:
      - "<please>(call|phone|ring|dial|video call|facetime) (<person>|the {role}|<retailer>|{100..999} {1000..9999})[ on speaker| for me]"
      - "(answer the (phone|call)|hang up|redial|check my voicemail|who (called|just rang)|any missed calls)"
      - "(what's <person>'s (phone |)number|add <person> to my contacts)"
      - "((<wish> (talk|speak) to|get) <person> on the phone|put me through to <person>)"
      - "<please>(give <person> a (call|ring)|block this number|put the call on (hold|speaker)|start a conference call)"
  messages:
    keywords: [message, text, sms, send, whatsapp, reply, notify, tell]
    sentences:
      - "<please>(text|message|whatsapp) <person>[ that <personal_message>| about <appointment>]"
      - "<please>(send|write) a (text|message) to <person>[ saying <personal_message>]"
      - "(read [me ]my|<lead_in> do i have any|are there any|check for) new (messages|texts)[ from <person>]"
      - "(let <person> know|tell <person>) by text (that <personal_message>|i'll be late|i'm on my way)"
      - "(what did <person> (text|write|send) me|reply (yes|no|ok|thanks|great|see you soon|on my way) to that message|read my last (text|message))"
  email:
    keywords: [email, mail, inbox, attachment, spam]
    sentences:
      - "<please>(email|send an email to|draft an email to|forward this email to|reply to the email from) <person>[ about <work_subject>]"
      - "(check my (email|inbox)|any new emails[ from <person>]|empty the spam folder|archive that email|did <person> email me[ back])"
      - "(what's in my inbox|<lead_in> do i have any (unread|new|important) (mail|emails)|read the (last|latest) email[ from <person>]|mark (it|them all) as read|what's <person>'s email address|attach the (invoice|photo|contract|spreadsheet|agenda|receipt) to the email)"
  social:
    keywords: [post, tweet, facebook, instagram, twitter, social, share, trending, followers]
    sentences:
      - "<please>(post|share) (this|that|my (photo|video|story|selfie|article)) on (Facebook|Instagram|Twitter|LinkedIn|TikTok)"
      - "<please>tweet (that <public_message>|at {organisation})"
      - "(what's trending[ in <place>]|how many (likes|followers) do i have|what did <person> post)"
  notes:
    keywords: [note, notes, memo, dictate, write, log]
    sentences:
      - "<please>(take|make|save) a (note|memo)[ that <personal_message>| about (<work_subject>|<appointment>)]"
      - "(read|delete|show) my [last |latest ](note|memo)[ about (<work_subject>|<appointment>)]"
  news:
    keywords: [news, headlines, briefing, election, economy]
    sentences:
      - "(<tell>|what's|read me|catch me up on) the [latest |local |world |business |morning ](news|headlines)[ from <place>| about (the economy|the election|climate change|technology)]"
      - "(what's (happening|going on) in {country}|any news (about|on) (the election|{organisation}|the strike))"
      - "(what (happened|did i miss) in the news[ today| yesterday| this week| overnight]|is there any breaking news|give me my (morning|daily) briefing|what are the papers saying about {country}|latest on the (election|strike|trial|summit|economy))"
  sports:
    keywords: [sport, sports, game, match, team, league, score, football, championship, tournament, goals,
      kickoff, standings, soccer, basketball, baseball]
    sentences:
      - "((who won|what was the score in) the [<team_sport> |{sports_team} ](game|match)[ yesterday| last night| on <weekday>]|(when is|who's playing in) the [next ]<team_sport> (game|match|final))"
      - "(how did {sports_team} do in the league|<tell> the <team_sport> (scores|results|standings)|when do {sports_team} play next)"
      - "(who's (top of|leading|winning) the (league|championship|tournament)|did (my team|{sports_team}) win[ yesterday| last night| on <weekday>]|how many (goals|points) did {surname} score|what time is kickoff)"
  banking:
    keywords: [bank, money, pay, payment, transfer, account, balance, bill, card, transaction, credit,
      savings, salary, tax, afford, wire, spend, interest]
    sentences:
      - "<please>(transfer|send|wire) <money> to (<person>|my savings[ account])"
      - "(what's my (bank |account |card |)balance|how much (money do i have|did i spend on (groceries|clothes|gas|takeout|travel|coffee|gifts))|(block|replace) my (credit|debit) card|pay (the|my) (rent|council tax|electricity bill|invoice)|when is my bill due)"
      - "(show|list|read) my (recent|last {plural_count}) (transactions|payments|purchases)"
      - "(has my (salary|paycheck|refund) (arrived|come in)|what's my (credit (score|limit)|interest rate|routing number|pin)|open a savings account|report a (lost|stolen) card|how much (tax|interest) do i owe|can i afford a new {retail_product})"
  markets:
    keywords: [stock, stocks, shares, market, currency, exchange, invest, bitcoin, gold, price]
    sentences:
      - "(how (is (<listed_company> stock|bitcoin|gold|the stock market)|are <listed_company> shares) doing|(what's the price of|should i invest in) (<listed_company> (stock|shares)|bitcoin|gold|silver|oil))"
      - "(what's the exchange rate for|how much is <money> in) (yen|pesos|rupees|Swiss francs|yuan|kroner)"
      - "<please>(buy|sell) {5..200,5} shares of <listed_company>"
  arithmetic:
    keywords: [calculate, math, maths, calculator, plus, multiply, divide, sum, split, percent, factorial,
      root, minus, arithmetic]
    sentences:
      - "(what's|what is|how much is|calculate|work out) {number} (plus|minus|times|divided by|percent of|+|-|*|/|x) {number}"
      - "(what's the (square root of {number}|(cube|factorial) of {2..12})|split <money> between {plural_count} people|multiply {number} by {number})"
  units:
    keywords: [convert, conversion, units, miles, kilometers, celsius, fahrenheit, ounces, liters, pounds,
      kilos, grams, inches, centimeters, teaspoons]
    sentences:
      - "<please>convert {2..200} (miles to kilometers|kilometers to miles|pounds (to|into) kilos|kilos (to|into) pounds|ounces to grams|inches to centimeters|gallons to liters|feet (to|into) meters|celsius to fahrenheit|fahrenheit to celsius)"
      - "(how many (feet are in {plural_count} (miles|meters|yards)|grams are in {plural_count} (ounces|pounds)|cups are in {plural_count} (liters|pints|gallons)|teaspoons are in a (cup|tablespoon))|what's {2..200} (miles in kilometers|kilos in pounds|grams in ounces|centimeters in inches|fahrenheit in celsius))"
  translation:
    keywords: [translate, translation, language, interpret, french, spanish, german, english, japanese,
      chinese, italian, foreign, say, speak]
    sentences:
      - "<please>translate (the word {noun}|<travel_phrase>|this[ sentence| menu| letter| sign]) (to|into) <language>"
      - "(how do (you|i) say|what's) ({animal}|{food}|<travel_phrase>) in <language>"
      - "(can you speak|teach me some|switch to) <language>"
  dictionary:
    keywords: [define, definition, spell, dictionary, synonym, meaning, word, pronounce]
    sentences:
      - "((define|spell|how do you spell|what's the definition of|how do you pronounce) ({rare_word}|the word ({noun}|{adjective}|{verb}))|give me a synonym for {quality})"
      - "what does ({rare_word}|the word {adjective}) mean"
  jokes:
    keywords: [joke, jokes, story, riddle, poem, fact, entertain, laugh, funny, limerick, cheer]
    sentences:
      - "tell (me|us) (a|another|a (funny|short|silly|good)) (joke|story|riddle|poem|limerick)[ about (cats|dogs|pirates|dinosaurs|penguins|space|school|dragons|ghosts|cows|food|lawyers|winter)]"
      - "(make me laugh|got any good jokes|entertain me|cheer me up)"
      - "(tell|give) (me|us) (a|another) fun fact[ about {study_subject}]"
  games:
    keywords: [game, games, dice, coin, quiz, chess, trivia, play, cards, random, scissors, challenge]
    sentences:
      - "(let's play|can we play|start a game of|i challenge you to) (chess|cards|trivia|twenty questions|hide and seek|tic tac toe|a game|a quiz)"
      - "(flip a coin|roll (a die|the dice|{plural_count} dice)|pick a (random |)number between (1|one) and {10..100,10}|rock paper scissors)"
  tricks:
    keywords: [dance, sing, wave, trick, jump, gesture, bow, nod, flip, smile, hug, clap, pose, handshake,
      perform, backflip, shake]
    sentences:
      - "<please>(dance|sing[ me a song| happy birthday]|wave[ at <person>| hello]|do a (trick|flip|dance|backflip)|take a bow|jump|nod|smile|give me a (hug|high five)|shake hands|strike a pose|roll over|play dead|clap)"
  writing:
    keywords: [write, draft, compose, essay, summarize, draw, proofread, rewrite, sketch, letter]
    sentences:
      - "<please>(write|draft|compose) [me ]((an essay|a report|a speech|a blog post) (about|on) {study_subject}|a (haiku|sonnet) about (autumn|the sea|rain|friendship|{city})|a (letter|birthday card|toast) for <person>|a cover letter|a slogan for my (bakery|shop|band|podcast))"
      - "<please>(summarize|proofread|rewrite|shorten) (this|my) (article|essay|report|paragraph)"
      - "<please>(draw|sketch) [me ]a {animal}"
  horoscope:
    keywords: [horoscope, zodiac, astrology, lottery]
    sentences:
      - "(what's|read me|<tell>) (my horoscope|the horoscope for (Leo|Aries|Virgo|Libra|Pisces|Gemini|Taurus)|the lottery numbers)[ for (today|this week|<weekday>)]"
  flights:
    keywords: [flight, flights, airline, airport, plane, ticket, fly, luggage, baggage, travel]
    sentences:
      - "<please>((book|find|search for) a [cheap |direct |return ]flight[ from {city}] to {city}[ <future_day>| for {plural_count} people]|(cancel|change) my flight to <place>)"
      - "(is (my flight|flight (BA|LH|UA|AA|DL|AF|KL|EK){100..999}) (on time|delayed)|check me in for my flight|how much is a plane ticket to <place>|which airline flies to <place>)"
      - "(what's the (baggage|carry-on) (limit|allowance)|which (gate|terminal) is my flight|my luggage is lost|i want (a window|an aisle) seat on the plane|how long is the flight (to|from) <place>|when does my plane land)"
  hotels:
    keywords: [hotel, accommodation, hostel, booking, vacation, checkout, trip, travel, stay, visa, reserve,
      cabin]
    sentences:
      - "<please>(book|find|reserve) (a hotel|a hostel|a double room|a cabin|somewhere to stay) (in|near) ({city}|{small_town})[ for {plural_count} nights][ <future_day>]"
      - "(plan a (trip|vacation|weekend) (to|in) <place>|what should i see in <place>|will i need a visa for {country}|can i get a late checkout)"
  transit:
    keywords: [train, bus, subway, tram, timetable, ticket, transit, ferry]
    sentences:
      - "(when is|what time is|which platform is) the (next|last|first) train[ to {city}]"
      - "<please>(book|buy|get me) a (train|bus) ticket to {city}[ <future_day>]"
      - "is the (subway|number {2..99} bus|train) (running|late|on time)"
      - "(when is|what time is) the (next|last|first) (bus|tram|ferry)[ to the (airport|city center|harbor|old town)][ today| tonight]"
  taxis:
    keywords: [taxi, cab, uber, ride]
    sentences:
      - "<please>(call|book|order|get) [me |us ](a taxi|a cab|an uber|a ride)[ to the (airport|station|office|hotel|hospital|stadium)| to <street_address>][ <booking_time>| for {2..6} people]"
      - "(where's my (taxi|cab|uber)|how much is a cab to (the (airport|station|city center)|<street_address>))"
  directions:
    keywords: [directions, route, traffic, navigate, navigation, map, distance, commute, roadworks, tolls]
    sentences:
      - "(give me directions|show me directions|what's the (fastest|best|shortest) route|how long is the drive|how far is it|how do i get) to ({city}|{small_town}|<street_address>|the (airport|stadium|beach|train station))"
      - "(how's the|is there any|how bad is the) traffic[ in {city}| on the (highway|bridge|way to work)][ (now|today|this morning|tonight)]"
      - "<please>(navigate to|show me a map of|plan a route to|avoid tolls on the way to) (<place>|{surname} Street)"
      - "(when should i leave for (work|the airport)|are there any (roadworks|accidents|delays) on my (route|commute)|what's my eta)"
  nearby:
    keywords: [nearby, nearest, closest, hours, local, museum, supermarket, atm, events, mall]
    sentences:
      - "(where's|where is|find|how far is) the (nearest|closest) (bank|atm|gas station|supermarket|post office|gym|park|bakery|museum|church|mall)"
      - "(what time does|when does) ((Walmart|Target|Costco|Tesco|Aldi|Ikea|Starbucks)|the (bank|mall|post office|museum)) (open|close)[ (today|tomorrow|on <weekday>)]"
      - "(what's on|any (concerts|festivals|events)) (in {city}|nearby)[ (today|tomorrow|on <weekday>)]"
  car:
    keywords: [car, vehicle, trunk, engine, wipers, tire, fuel, windshield, seat, cruise, sunroof, mirrors,
      lanes, overtake, roadside, mileage]
    sentences:
      - "<please>((start|lock|unlock|warm up|wash|find) (my|the) car|(open|pop|close) the (trunk|sunroof|hood)|turn (on|off) the (wipers|cruise control|seat heater|hazards)|defrost the windshield|change lanes|overtake that truck)"
      - "(how much (gas|fuel) is in the car|check the tire pressure|when is the car due for a service)"
      - "(when should i (change the oil|rotate the tires)|what does the engine warning mean|how do i jump start a car|what's my (mileage|fuel economy|range)|book the car in for repairs|i need roadside assistance|adjust the (mirrors|driver's seat))"
  lights:
    keywords: [light, lights, lamp, lamps, lighting, brightness, dim, bulb, illuminate]
    sentences:
      - "<please>(turn|switch) (on|off) the [{living_space} ](light|lights|lamp)"
      - "<please>(turn|switch|put) the (light|lights|lamp) (on|off|up|down)[ in the {living_space}]"
      - "<please>(dim|brighten) the [{living_space} ](lights|lamp)[ to {10..90,5} percent]"
      - "<please>(make|turn|set) the (lights|lamp) (red|blue|green|purple|pink|orange|yellow|amber|warm white|cool white)"
      - "([(kitchen|bedroom|bathroom|hallway|living room|office) ]lights (on|off|out)|are the [{living_space} ]lights on)"
      - "(it's (too |so |)(dark|bright) in (here|the {living_space})|i (need|want) (more|less|some) light|(kill|hit) the lights|lights to {10..90,5} percent|(warmer|softer|brighter) lighting[ in the {living_space}]|did i leave the (light|lamp) on)"
  climate:
    keywords: [temperature, thermostat, heating, heat, heater, cooling, conditioning, ac, warmer, cooler,
      degrees, climate, radiator, cold, hot]
    sentences:
      - "<please>(set|turn|change|raise|lower) the (thermostat|temperature|heating|ac)[ in the {living_space}] to {16..28}[ degrees]"
      - "<please>(turn (on|off|up|down)|switch (on|off)) the (heating|heater|air conditioning|ac|radiator)[ in the {living_space}]"
      - "(make it (warmer|cooler)|what's the temperature|how warm is it) in (here|the {living_space})"
      - "((it's|i'm) (too |so |a bit |)(cold|hot|chilly|freezing|boiling)[ in here]|(warm up|cool down) the {living_space}|(two|three|a few|{2..5}) degrees (warmer|cooler)|what's the thermostat set to|is the (heating|ac) on)"
  fans:
    keywords: [fan, ventilation, purifier, humidifier, humidity, vent, air]
    sentences:
      - "<please>(turn (on|off|up|down)|switch (on|off)) the (fan|ceiling fan|air purifier|humidifier|extractor)[ in the {living_space}]"
      - "(what's the (humidity|air quality)[ in the {living_space}]|set the fan to (low|medium|high))"
  blinds:
    keywords: [blinds, curtains, shades, shutters, window, windows, curtain, blind]
    sentences:
      - "<please>((open|close) the [{living_space} ](blinds|curtains|shades|shutters)|(raise|lower) the [{living_space} ](blinds|shades))[ halfway]"
      - "<please>(open|close|shut|crack) the window[ in the {living_space}]"
  doors:
    keywords: [door, doors, lock, unlock, gate, garage, doorbell]
    sentences:
      - "<please>(open|close|shut|lock|unlock|hold) the [front |back |side |garage |{living_space} ]door"
      - "(is the [front |back ]door (locked|open|shut)|who's at the door|(open|close) the gate|did i lock up)"
  security:
    keywords: [security, alarm, arm, disarm, intruder, patrol, surveillance, guard, siren, motion]
    sentences:
      - "<please>((arm|disarm) the (alarm|security system)|patrol the (grounds|perimeter|building)|guard the {room}|check for intruders|sound the siren|call security)"
      - "(was there any motion (last night|overnight|this morning|while i was out)|is the security system armed)"
  plugs:
    keywords: [plug, socket, outlet, appliance, device, power, energy, electricity, switch]
    sentences:
      - "<please>(turn|switch) (on|off) the (smart plug|socket|outlet|power strip)[ in the {living_space}]"
      - "how much (electricity|solar power) (did we use|have we used|are we using)[ this month]"
  floors:
    keywords: [vacuum, mop, sweep, clean, cleaning, hoover, tidy, dust, wipe, floor, scrub, polish, spill,
      mess]
    sentences:
      - "<please>(vacuum|mop|sweep|clean|tidy[ up]|dust|hoover) (the {living_space}|the floor|under the (sofa|desk|couch|rug)|upstairs|everywhere)"
      - "<please>((wipe|scrub|polish) the (table|counter|sink|desk|stove|bathtub|windowsill)|clean up (this mess|the spill)|start the vacuum)"
      - "the {living_space} needs (vacuuming|mopping|a clean)"
      - "(the (floor|carpet|rug) is (dirty|filthy|dusty|covered in crumbs)|there's a (mess|spill) in the {living_space}|give the {living_space} a (quick|good|deep) clean|start cleaning|it's time to vacuum)"
  laundry:
    keywords: [laundry, washing, washer, dryer, iron, fold, clothes, wash]
    sentences:
      - "<please>(do the laundry|start the (washing machine|dryer)|(iron|fold|wash|hang up) (my|the) (shirts|clothes|towels|sheets|socks|trousers)|run a (quick|delicate|hot) wash)"
      - "is the (laundry|washing|dryer) (done|finished)"
  dishes:
    keywords: [dishes, dishwasher, wash, plates, cutlery, tableware]
    sentences:
      - "<please>((do|wash|dry) the dishes|(load|unload|start|empty|run) the dishwasher|(set|clear) the dinner table)"
  rubbish:
    keywords: [trash, garbage, rubbish, recycling, bin, waste]
    sentences:
      - "<please>(take out|empty|sort|collect) the (trash|garbage|rubbish|recycling|bins)"
      - "(when is (bin|trash|recycling) day|can i recycle (batteries|pizza boxes|glass jars|light bulbs|plastic bags|cans|milk cartons|foil))"
  bath:
    keywords: [bath, shower, tap, faucet, pool, sauna, toilet, flush, tub]
    sentences:
      - "<please>(run [me ]a [hot ]bath|(start|turn on|turn off) the (shower|tap|faucet|sauna)|(heat|cover) the (pool|hot tub)|flush the toilet)"
  garden:
    keywords: [water, plants, garden, lawn, mow, irrigate, sprinkler, weed, prune, grass, hedge, rake,
      fertilize, flowers]
    sentences:
      - "<please>((water|fertilize) the (plants|roses|tomatoes|garden|flowers|herbs)|prune the (roses|apple trees|vines)|weed the (garden|flower beds)|repot the (orchids|ferns|basil))"
      - "<please>(mow the (lawn|grass)|trim the hedge|rake the leaves|(start|run) the sprinklers[ for <short_duration>])"
  farming:
    keywords: [harvest, crop, field, tractor, plough, plow, sow, spray, livestock, soil, cows, herd, hay,
      farm, eggs]
    sentences:
      - "<please>((harvest|sow|spray) the (wheat|corn|barley|oats|soybeans)|(plough|spray|harvest) (the (north|south|lower) field|field {hour})|milk the cows|herd the sheep|bale the hay|collect the eggs)"
      - "(what's the soil (moisture|ph)|how is the crop doing)[ in field {hour}]"
  pets:
    keywords: [pet, dog, cat, feed, feeder, litter]
    sentences:
      - "<please>((feed|walk|brush|let out) the (dog|cat|puppy)|feed the (fish|rabbit|hamster)|give the (dog|cat) a treat|change the cat litter)"
      - "has the (dog|cat) (been fed|eaten)"
  photos:
    keywords: [photo, picture, camera, photograph, snapshot, selfie, zoom, record, video, capture, image,
      panorama, filming]
    sentences:
      - "<please>(take|snap|shoot) a (photo|picture|video)[ of <photo_subject>| of <person>| of us]"
      - "<please>(zoom (in|out)[ on <photo_subject>]|start (recording|filming)|(pan|tilt) the camera (left|right|up|down)|turn on the flash)"
      - "show me (my |the |)(photos|pictures) (of <person>|from <place>)"
      - "<please>take a (selfie|panorama|group photo)"
  flying:
    keywords: [fly, drone, takeoff, land, hover, altitude, orbit, flight, climb, aerial]
    sentences:
      - "<please>(take off|land[ on the (roof|pad|grass)]|hover at {5..120,5} (meters|feet)|fly (over|around|above) the (field|house|lake|tower)|climb to {5..120,5} (meters|feet)|launch the drone|do a barrel roll)"
  fetching:
    keywords: [bring, fetch, deliver, carry, delivery, item, object, transport, grab, hand, pass, get, take]
    sentences:
      - "<please>(bring|fetch|get) me (a {portable_item}|(the|my) {portable_item}|some {household_supply})[ from the {living_space}]"
      - "<please>(deliver|carry|bring) (the|this) {portable_item} to (<person>|the {living_space})"
      - "<please>go (get|fetch) (the|my) {portable_item}"
      - "(i need|i could use|someone needs) (a {portable_item}|some {household_supply}) (here|in the {living_space})"
      - "(the <work_area> (needs|is waiting for) (more|some) (gloves|towels|boxes|labels|toner|batteries|masks|tape)|take this to (<person>|the <work_area>))"
      - "<please>(hand|pass) me (a|the|my|that) {portable_item}"
  handling:
    keywords: [pick, grab, grasp, grip, gripper, place, drop, lift, stack, release, arm, object, put, hold,
      claw]
    sentences:
      - "<please>(pick up|put down|grab|lift|drop|let go of) (the|that|this) ({portable_item}|<common_colour> (block|cube|ball|cup|box|bottle|mug))"
      - "<please>(put|place|set) the {portable_item} ((on|under|next to) the (table|desk|chair|bench|shelf|sofa)|in the (drawer|cupboard|box|basket|cabinet))"
      - "<please>((open|close) (the|your) (gripper|claw)|(raise|lower|extend) your arm)"
  steering:
    keywords: [forward, backward, left, right, turn, rotate, reverse, steer, move, drive, spin]
    sentences:
      - "<please>(turn (left|right|around)|(go|move|drive) (forward|backward|left|right)[ {plural_count} (meters|feet|steps)]|back up|reverse|spin around|rotate {10..180,10} degrees[ clockwise])"
  pace:
    keywords: [speed, faster, slower, accelerate, slow, fast, pace]
    sentences:
      - "<please>(speed up|slow down|go (faster|slower)|set your speed to {10..100,5} percent)"
      - "(what's your [top |current ]speed|how fast (are you going|can you go))"
  going:
    keywords: [navigate, destination, room, location, goto, move, drive, kitchen, waypoint, place, go, head]
    sentences:
      - "<please>(go|head|drive|move|navigate|come) [over |back ]to (the {room}|the <work_area>|the {furniture})"
  following:
    keywords: [follow, escort, guide, accompany, come, lead]
    sentences:
      - "<please>(follow (me|<person>|that (man|woman|nurse|guard|visitor))|come (here|with me|along)|(escort|guide|lead) (me|<person>|the visitors) to the (exit|<work_area>))"
  docking:
    keywords: [dock, charger, charge, charging, recharge, home, base, undock]
    sentences:
      - "<please>(go (home|charge|and recharge|to (the|your) (charger|dock))|return to (base|your dock)|plug yourself in|start charging|undock)"
  battery:
    keywords: [battery, charge, charging, power, energy]
    sentences:
      - "(what's|how's|check|<tell>) (your|the) battery (level|status)"
      - "(how much (battery|charge) (is left|do you have)|is (your|my phone's) battery (low|full)|charge my (phone|laptop|car|scooter))"
  inventory:
    keywords: [inventory, stock, scan, barcode, count, shelf, pallet, restock, sku, warehouse]
    sentences:
      - "<please>((scan|count|restock|label|audit) the (<stock_item>|top shelf)[ in aisle {1..40}]|(wrap|weigh|load|unload) the pallet|scan this barcode|do a stock take)"
      - "(how many <stock_item> (are|do we have) in stock|is sku {1000..9999} in stock)"
  workshop:
    keywords: [weld, drill, screw, solder, assemble, sand, paint, tighten, bolt, cut, glue, tool]
    sentences:
      - "<please>((weld|solder|glue) (the|this) (seam|joint|bracket)|(drill|sand|paint|deburr) (the|this) (panel|bracket|frame|part)|assemble the (frame|gearbox|cabinet)|(tighten|loosen) the (bolts|screws|nut)|drill a (3|4|5|6|10|12) mm hole|change the drill bit)"
  lab:
    keywords: [pipette, sample, centrifuge, incubate, dispense, aspirate, reagent, tube, plate, well, assay,
      autoclave, dilute, vortex, pcr, ph]
    sentences:
      - "<please>((pipette|dispense|aspirate) {10..200,10} (microliters|ul|ml)[ of (buffer|reagent|ethanol)]|(centrifuge|vortex|incubate) the (samples|tubes|plate)[ for {2..15} minutes]|dilute the (samples|buffer)|run the (assay|pcr)|autoclave the glassware|measure the ph)"
  care:
    keywords: [patient, nurse, doctor, medication, medicine, pills, vitals, pulse, symptom, health, sick,
      pain, fever, prescription, blood, aspirin, ibuprofen, antibiotics, insulin, headache]
    sentences:
      - "<please>((call|page) (a|the) (nurse|doctor)|(take|check|measure) my (pulse|blood pressure|blood sugar)|refill my prescription|check the patient's vitals)"
      - "(what (helps with|are the symptoms of|causes) (a headache|the flu|a cold|back pain|hay fever|insomnia)|did i take my (pills|medication)|how much (aspirin|ibuprofen) can i take)"
      - "(i (feel (sick|dizzy|faint|unwell)|have a (fever|rash|cough|sore throat)|need a (nurse|doctor))|my (head|back|chest|knee|stomach) hurts|is it safe to take (aspirin|ibuprofen) with (alcohol|antibiotics)|what are the side effects of (aspirin|insulin|antibiotics))"
  fitness:
    keywords: [workout, exercise, steps, fitness, run, yoga, meditation, sleep, heart, swim, bike]
    sentences:
      - "<please>((start|log|track) (a|my)|end my) (workout|run|bike ride|yoga session|meditation session|swim)"
      - "(how many steps (did i take|have i done)[ today]|how did i sleep|what's my heart rate|suggest an exercise for my (back|legs|arms))"
  housekeeping:
    keywords: [towels, housekeeping, amenities, guest, concierge, pillow, toiletries, checkout, hotel, bed,
      breakfast]
    sentences:
      - "(<wish> (get|have)|can you send up|we need) (fresh towels|an extra pillow|more toiletries|room service|housekeeping|a cot)"
      - "(what time is (checkout|breakfast served)|is there a (gym|spa|pool) in the hotel|make the bed)"
  printing:
    keywords: [print, printer, copy, scan, fax, document, pages, photocopy, laminate, staple, shred]
    sentences:
      - "<please>((print|photocopy|fax|shred|laminate|staple) (this|the|my) (document|report|contract|form|slides|boarding pass)|(print|make) {plural_count} copies[ double sided| in color])"
      - "is the printer (working|out of (paper|toner))"
  computer:
    keywords: [file, folder, app, browser, install, download, screenshot, computer, software, password,
      slideshow, screen, spreadsheet, uninstall]
    sentences:
      - "<please>((open|close|install|uninstall|update) (the (banking|weather|calendar|fitness|notes|maps) app|the browser|Excel|Chrome|Zoom|Photoshop)|(rename|delete|back up|zip|download) (this|the|my) (file|folder|spreadsheet)|take a screenshot|reset my password|start the slideshow|share my screen)"
  network:
    keywords: [wifi, bluetooth, network, internet, connect, router, signal, pair, hotspot]
    sentences:
      - "<please>(turn (on|off) (wifi|bluetooth|airplane mode|the hotspot)|(connect to|pair with) (my (headphones|phone)|the guest network)|restart the router)"
      - "(what's the wifi password|is the internet down|how strong is (the|your) signal)"
  upkeep:
    keywords: [reboot, restart, firmware, update, diagnostics, calibrate, reset, version, status, serial,
      uptime, ip]
    sentences:
      - "<please>(reboot|restart yourself|update your (firmware|software)|run (diagnostics|a self test)|calibrate your sensors|do a factory reset)"
      - "what's your (software version|serial number|ip address|uptime)"
  speaking:
    keywords: [say, speak, announce, announcement, repeat, voice, shout, tell]
    sentences:
      - "<please>((say|shout|whisper) (hello|goodbye|something|cheese|your name)[ to <person>]|make an announcement|repeat after me|speak (more slowly|up)|change your voice|say that again)"
  signals:
    keywords: [beep, horn, honk, flash, blink, buzzer, siren, led]
    sentences:
      - "<please>(beep[ twice| {plural_count} times]|honk[ the horn]|sound the (horn|buzzer)|(flash|blink) your (leds|beacon)|make a noise)"
  locating:
    keywords: [where, location, position, locate, find, lost]
    sentences:
      - "(where (are you[ now| going]|am i|is <person>|did i (leave|put) my (keys|phone|wallet|glasses|passport|bag|umbrella|headphones|laptop|watch|backpack|slippers))|what's your (location|position)|(find|locate|help me find) my (keys|phone|wallet|glasses|passport|bag|umbrella|headphones|laptop|watch|backpack|slippers))"
  abilities:
    keywords: [help, capabilities, commands, identity, introduce, name, purpose, abilities, skills, features]
    sentences:
      - "(what can you do|what's your (name|job|purpose)|who are you|introduce yourself|list your commands|how do you work|how much can you (lift|carry))"
  insurance:
    keywords: [insurance, policy, claim, coverage, premium]
    sentences:
      - "(does my (insurance|policy) cover (my (laptop|camera|bike|luggage)|dental work|floods|theft)|<wish> (file|check on|make) a claim|how much is my premium|get me a quote for (car|home|travel|life) insurance|renew my policy)"
  employment:
    keywords: [job, salary, payroll, vacation, leave, timesheet, shift, resume, payday, earn, expenses]
    sentences:
      - "(how many (vacation|sick) days do i have[ left]|when is payday|<wish> (request|book) (time off|leave) <future_day>|submit my (timesheet|expenses)|who's on the (night|early|late) shift[ <future_day>]|find (nursing|teaching|engineering|warehouse|retail|remote|marketing) jobs in {city}|help me with my resume|what does a (nurse|pilot|plumber|teacher|dentist|chef|welder|lawyer|pharmacist) earn)"
  support:
    keywords: [account, subscription, refund, complaint, support, login, membership, customer, billing,
      profile, username]
    sentences:
      - "(<wish> (cancel|upgrade|renew|pause) my (subscription|membership|plan)|i (can't log in|was charged twice|want a refund|have a complaint|forgot my username)|(change|update) my (billing address|account details|profile picture)|put me through to customer (service|support))"
  study:
    keywords: [homework, study, lesson, teach, explain, learn, course, quiz]
    sentences:
      - "(help me with my (math|history|physics|chemistry|<language>) homework|(explain|teach me) (photosynthesis|fractions|gravity|inflation|evolution|the water cycle|relativity|algebra)[ simply| like i'm five]|quiz me on (capitals|irregular verbs|vocabulary|{study_subject})|find a course on {study_subject}|how do i learn (<language>|to (draw|type|swim|juggle|read music)))"
  programming:
    keywords: [code, script, program, debug, database, query, deploy, function, compile, regex, python]
    sentences:
      - "(write a (python|bash|javascript|ruby) (script|function) (to|that can) (rename files|sort a list|parse a csv file|resize images|remove duplicates|reverse a string|count words|validate an email address)|why (won't my code compile|does this test fail)|debug this (function|program)|what does this (error|regex) mean|deploy the (app|site) to production)"
  property:
    keywords: [rent, apartment, mortgage, property, estate, house]
    sentences:
      - "((find|show me) (apartments|flats|houses) (for rent|for sale|with a garden|with parking) in {city}|what's my (house|property) worth|how big a mortgage can i get|what's the average rent in {city})"
  tickets:
    keywords: [ticket, tickets, concert, event, festival, venue, tour]
    sentences:
      - "((get|buy|find|are there any) [cheap |good ]tickets (for|to) (<solo_performer>|(Hamilton|Wicked|Swan Lake|Macbeth|The Nutcracker)|the (ballet|opera|circus|festival))[ in {city}][ <future_day>]|when is the next <solo_performer> (tour|concert)[ in {city}])"
  advice:
    keywords: [advice, recommend, suggest, outfit, gift, tips, wear]
    sentences:
      - "(what should i (wear (to|for) the (party|wedding|interview|reunion)|get <person> for (Christmas|the holidays)|name my (puppy|kitten|hamster|rabbit)|do (this weekend|on <weekday>))|(suggest|recommend) a (gift|hobby|nickname)[ for <person>])"
      - "(give me|i need) [some ](advice|tips) (on|for) (saving money|giving presentations|renting a flat|sleeping better|making friends|job interviews|training a puppy|studying for exams|choosing a used car)"
  repairs:
    keywords: [repair, fix, maintenance, plumber, broken, leak, unblock, electrician, locksmith, handyman]
    sentences:
      - "((how do i|can you|i need someone to) ((fix|repair) (a leaking tap|the toilet|a flat tire|my {device}|the roof)|unblock the (sink|drain|toilet)|replace a (fuse|broken tile))|(find|book) (a plumber|an electrician|a locksmith|a handyman)[ in {city}]|log a maintenance ticket for the {device})"
  elevators:
    keywords: [elevator, lift, floor]
    sentences:
      - "<please>((call|hold|send down) the (elevator|lift)|press the button for (floor {hour}|the ground floor|the top floor))"
  beds:
    keywords: [bed, recline, headrest, backrest, chair, desk, massage]
    sentences:
      - "<please>((raise|lower|adjust) (the|my) (bed|headrest|backrest|footrest|standing desk)|recline (the|my) chair|start the massage)"
  machinery:
    keywords: [conveyor, pump, valve, machine, motor, pressure, spindle, production, press, flow, tank, batch,
      axes, mixer, compressor]
    sentences:
      - "<please>((start|speed up|slow down|reverse) the (conveyor|pump|spindle|mixer|compressor)|(open|close) valve {hour}|set the pressure to {hour} bar|run batch {number}|home all axes)"
      - "what's the (flow rate|tank level|line pressure|cycle time)"
  scenes:
    keywords: [scene, routine, mode, automation]
    sentences:
      - "<please>(activate|start|switch to|turn on) ((movie|night|party|away|eco|reading|do not disturb) mode|the (movie|dinner|reading|sunset) scene|my (morning|evening|bedtime) routine)"
  sensing:
    keywords: [smoke, sensor, detect, radiation, gas, leak, noise, measure]
    sentences:
      - "(is there (smoke|a gas leak|a water leak) in the {living_space}|what's the (co2|noise|radiation) level|test the smoke detector|measure the (width|height|length) of the {furniture}|what do the sensors say)"
  recognising:
    keywords: [see, recognize, identify, describe, detect, look, vision, recognise, color]
    sentences:
      - "(what (do you see|am i holding|color is this|is in front of you|is that on the (floor|shelf|counter|desk|wall))|(describe|identify) (this|that|the) (object|scene|plant|person)|can you recognize (me|this face)|how many people can you see)"
  # Speech acts. They are topics, not chatter, because a robot may have a tool for them.
  greetings:
    keywords: [greet, greeting, hello, hi, hey, welcome, salute, salutation, morning, afternoon, evening,
      howdy, hiya, meet, wave, smalltalk, chitchat, chat, converse, conversation]
    sentences:
      - "(hello|hi|hey|howdy|hiya|greetings)[ there| everyone| robot| buddy| my friend| {first_name}]"
      - "good (morning|afternoon|evening)[ everyone| to you| robot| all| {first_name}]"
      - "[hi, |hello, |hey, ]((nice|good|great|lovely) to (meet you|see you[ again])|pleased to meet you|long time no see)"
      - "((hi|hello|hey), welcome (back|home|aboard|to the team)|(hello|hi) again|morning[ all| everyone]|well hello there|just (saying|wanted to say) (hi|hello))"
  farewells:
    keywords: [farewell, goodbye, bye, goodnight, night, later, parting, leave, depart, dismiss, greet,
      greeting, wave, smalltalk, chitchat, chat, conversation, talk, care]
    sentences:
      - "[ok |well, |alright, ](bye|goodbye|bye bye|good night|farewell)[ everyone| robot| buddy| {first_name}]"
      - "(bye|ok|alright|well), (see you (later|soon|tomorrow|around|next week|on <weekday>)|catch you later|talk to you (later|soon|tomorrow)|take care|until next time|bye for now)"
      - "(bye|goodbye|ok), (have a (nice|good|great|lovely) (day|evening|weekend|night)|it was (nice|good|great) (talking to|seeing|meeting) you)"
      - "(i'm (off|leaving|heading out)[ now]|i (have|need) to go|it's time for me to go), (bye|goodbye|see you[ later| tomorrow])"
  thanks:
    keywords: [thank, thanks, thankful, gratitude, grateful, appreciate, appreciation, cheers, acknowledge,
      welcome, courtesy, smalltalk, chitchat, chat, conversation, owe, polite, kind]
    sentences:
      - "(thanks[ a lot| so much| a million| again| anyway]|thank you[ so much| very much| again| kindly]|many thanks|cheers)[, robot|, buddy|, {first_name}]"
      - "(thanks|thank you)[ so much] for (your help|everything|the help|your time|your patience|listening|trying|the tip|the company|being here|letting me know|all your hard work)"
      - "(i [really ]appreciate (it|that|your help|the effort)|much appreciated|i'm [so |very |really ]grateful|that was [very |really ]kind of you|i owe you one|i can't thank you enough)"
  apologies:
    keywords: [apology, apologize, apologise, sorry, pardon, excuse, forgive, regret, fault, mistake,
      smalltalk, chitchat, chat, conversation, oops, rude]
    sentences:
      - "(sorry|i'm [so |really |very ]sorry|i apologi(z|s)e|my apologies)[ about (that|earlier|yesterday|the confusion|the mix-up)| for (being rude|shouting|the delay|snapping at you|bumping into you|the misunderstanding)]"
      - "[oops, |sorry, |oh, ](my (bad|mistake|fault)|that was my fault|i didn't mean to be rude|i didn't see you there)"
      - "(pardon me|[please ]forgive me|i owe you an apology|i hope you can forgive me|i regret (saying|doing) that)"
  praise:
    keywords: [praise, compliment, congratulate, congratulations, encourage, applaud, reward, feedback,
      positive, approve, bravo, proud, good, great, smalltalk, chitchat, chat, conversation, nice, excellent,
      brilliant, amazing, awesome, clever, smart, impressive, fantastic]
    sentences:
      - "((good|nice|great|excellent|fantastic|brilliant) (job|work)|well done|nicely done|bravo|nice one|way to go)[, robot|, buddy|, {first_name}|, everyone]"
      - "you're (the best|a star|a genius|a lifesaver|amazing|awesome|brilliant|(so|really|very) (clever|smart|helpful|good at this))"
      - "(that was [really |absolutely ](great|impressive|brilliant|amazing|excellent)|you did (great|really well|a (great|wonderful|fine) job)|i'm (proud of you|impressed)|good robot|congratulations|you nailed it)"
  wellbeing:
    keywords: [wellbeing, mood, feel, feeling, emotion, happy, status, state, health, condition, greet,
      greeting, smalltalk, chitchat, chat, conversation, doing, day, fine, okay]
    sentences:
      - "[hi, |hey, |hello, |so ](how are you[ doing| feeling][ today| this (morning|afternoon|evening)]|how's it going|how have you been|how are things|how do you do)"
      - "[hey, |so ](what's (up|new)[ with you]|how's (life|everything|your (day|week|morning) going)|how was your (day|weekend|night))"
      - "(are you ([doing |feeling ](ok|okay|alright|well)|having a (good|nice) day|in a good mood)|is everything (ok|alright) with you|i hope you're [doing ]well)"
  affirming:
    keywords: [affirm, affirmative, affirmation, confirm, confirmation, "yes", yeah, yep, ok, okay, agree,
      accept, approve, acknowledge, consent, correct, answer, nod, proceed, sure, absolutely, definitely,
      certainly, exactly, indeed, yup, understood, true]
    sentences:
      - "(yes|yeah|yep|yup|sure|of course|absolutely|definitely|certainly|exactly|indeed|affirmative|agreed)"
      - "(yes|yeah|yep|ok|okay|sure), (that's (correct|fine|true|it)|sounds good|i agree|of course|i think so|that works[ for me]|fine by me|you're right)"
      - "(that's (right|correct|fine|true)|sounds (good|great)[ to me]|i [totally |completely ]agree|makes sense|got it|understood|fair enough)"
  denying:
    keywords: [deny, denial, negative, nope, nah, decline, refuse, reject, disagree, disapprove, dismiss,
      cancel, confirm, confirmation, wrong, incorrect, answer, doubt, false]
    sentences:
      - "(no|nope|nah|negative|not really|of course not|certainly not|absolutely not|definitely not|not at all|no thanks|no thank you)"
      - "[no, |nope, |sorry, ](i (disagree|don't think so|don't agree|doubt it)|that's (incorrect|not true|not correct)|i'm afraid not|i'll pass)"
  identity:
    keywords: [identity, introduce, introduction, self, yourself, name, age, creator, maker, manufacturer,
      origin, personality, persona, human, bot, favorite, favourite, question, answer, smalltalk, chitchat,
      chat, conversation, ai, alive, conscious, hobbies, feelings]
    sentences:
      - "are you (a (robot|real person|machine|human|boy or a girl)|an ai|real|alive|human|conscious|married|my friend|ever (bored|lonely|scared))"
      - "(who (made|built|named|programmed|designed|owns) you|how old are you|where (are you from|were you (made|built))|when (is your birthday|were you (made|built))|what are you made of|what should i call you|what kind of robot are you|tell me about yourself)"
      - "what's your (favorite|favourite) (color|food|movie|song|animal|book|season|sport|number|word|joke|city)"
      - "<lead_in> do you (dream|sleep|eat|get (tired|bored|lonely)|have (a name|feelings|friends|a family|hobbies|a sense of humor)|(like|enjoy) (your job|being a robot|people|music|animals|{sport}))"

rules:
  please: "(|||please |can you |could you |i need you to |would you )"
  wish: "(i want to|i'd like to|i would like to|can i|i need to|i wanna)"
  tell: "(tell me|give me|show me|check|look up|i need|i'd like|can i get)"
  solo_performer: >-
    (Adele|Beyoncé|Taylor Swift|Ed Sheeran|Bruno Mars|Billie Eilish|Dua Lipa|Drake|Shakira|Bad Bunny|Kendrick Lamar|Lady
    Gaga|Norah Jones|Bruce Springsteen|Alicia Keys|Harry Styles|Burna Boy|Sam Smith)
  performer: "(<solo_performer>|{recording_artist}|{recording_artist}|{recording_artist})"
  music_service: "(Spotify|YouTube|Apple Music|Tidal|SoundCloud|Bandcamp|Deezer|Pandora|Amazon Music)"
  service: "<music_service>"
  eatery: >-
    ({first_name}'s (Diner|Grill|Kitchen|Place|Pizzeria|Bistro)|The (Golden|Silver|Red|Old|Blue|Royal|Little)
    (Spoon|Lion|Fork|Oak|Table|Anchor|Dragon)|(Cafe|Chez|Casa|Trattoria)
    (Maria|Marco|Pierre|Rosa|Luigi|Sofia|Nina|Pablo)|{surname}'s (Steakhouse|Deli|Bar and Grill))
  restaurant_kind: "{cuisine} (place|restaurant)"
  retailer: "(Amazon|Walmart|Target|Costco|Tesco|Aldi|Lidl)"
  listed_company: "(Apple|Amazon|Boeing|Disney|Ford|Google|Microsoft|Nike|Pfizer|Samsung|Shell|Siemens|Sony|Tesla|Toyota|Visa)"
  money: "({5..200,5} (dollars|euros|pounds|bucks)|(ten|twenty|thirty|fifty|a hundred) (dollars|euros|pounds|bucks)|(€|£){2..500})"
  upcoming: "(today|tonight|tomorrow[ morning| afternoon| evening]|this (afternoon|evening|weekend)|on <weekday>|next <weekday>)"
  future_day: "(tomorrow|this weekend|next (week|month|<weekday>)|on <weekday>|on <month> {1..28})"
  booking_time: "(tonight|tomorrow[ evening]|this evening|on <weekday>|at {5..9}[:30][ pm]|(tomorrow|on <weekday>) at {5..9}[:30])"
  wake_time: "({5..9}[:(15|30|45)][ am]|(five|six|seven|eight|nine)[ thirty| fifteen| o'clock])"
  short_duration: "({2..45} minutes|(two|five|ten|fifteen|twenty|forty) minutes|half an hour|an hour)"
  weather_hazard: "(weather|flood|storm|hurricane|heat|blizzard|tornado)"
  team_sport: "(football|soccer|basketball|baseball|hockey|rugby|cricket|volleyball)"
  rated_work: "({film_title}|{book_title}|{series_title}|(this|that) (book|film|album|place|recipe|app|hotel|episode|product))"
  photo_subject: "the (garden|sunset|dog|cat|view|whiteboard|cake|kids|house|receipt|flowers|bird|damage|label)"
  stock_item: "(boxes|pallets|cartons|crates|bottles|cables|batteries|filters|bolts|tires|helmets|chargers|towels)"
  work_area: >-
    (break room|cafeteria|conference room|front desk|lab|lobby|loading dock|mail room|pharmacy|stockroom|warehouse|waiting
    room|workshop|nurses' station|packing station)
  work_subject: "the (invoice|budget|contract|report|deadline|proposal|schedule|presentation|lease|quote|job offer|conference)"
  appointment: >-
    (the (team meeting|job interview|school play|budget review|dinner party|parent-teacher conference|piano lesson)|my
    (dentist appointment|doctor's appointment|eye test|yoga class|driving lesson)|(lunch|dinner|coffee|my meeting) with
    {first_name})
  travel_phrase: >-
    (good morning|thank you very much|excuse me|how much is this|where is the station|nice to meet you|i'm lost|happy
    birthday|the bill please|i don't understand|see you tomorrow|a table for two|i love you)
  song_by_artist: >-
    (Jolene by Dolly Parton|Hey Jude by the Beatles|Dancing Queen by ABBA|Purple Rain by Prince|Wonderwall by Oasis|Respect
    by Aretha Franklin|Dreams by Fleetwood Mac|Rocket Man by Elton John|Bad Guy by Billie Eilish|Yellow by Coldplay|Heroes by
    David Bowie|Halo by Beyoncé|Creep by Radiohead|Vogue by Madonna|Hurt by Johnny Cash|Superstition by Stevie Wonder)
  lead_in: "(so|hey,|by the way,|quick question,|just wondering,)"
  playlist_entry: "({song_title}|<performer>|this (song|track|album|one)|<song_by_artist>)"

lists:
  plural_count: {range: [2, 8], words: true}
