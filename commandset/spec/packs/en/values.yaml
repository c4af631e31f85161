# Kinds of open value in English, for teaching a model to copy an argument that it has never seen.
# `names` are words found in the names of such arguments. A value stands alone, with no article or preposition in
# front unless that is part of it. A modifier combines only with the nouns that it suits. The names of places,
# works, artists and brands are real; the choice and every other entry are model-written.

value_kinds:
  person:
    names: [person, name, who, recipient, contact, user, guest, patient, customer, owner, sender, visitor,
      employee, resident, caller, attendee]
    values:
      - "{first_name}"
      - "{first_name}"
      - "{first_name}"
      - "{first_name}"
      - "{first_name} {surname}"
      - "{first_name} {surname}"
      - "{first_name} {surname}"
      - "(Mr.|Mrs.|Ms.|Dr.|Mr|Mrs|Doctor|Professor|Nurse|Miss) {surname}"
      - "{surname}"
  artist:
    names: [artist, singer, musician, band, author, composer, performer, actor, director, writer]
    values:
      - "<performer>"
      - "<performer>"
      - "{author_name}"
      - "{first_name} {surname}"
  relative:
    names: [relative, relation, family, companion]
    values:
      - "[my ]{relative}"
  role:
    names: [role, staff, job, occupation, profession, worker, personnel]
    values:
      - "{role}"
      - "{role}"
      - "{role}"
      - "(head|senior|assistant) (chef|nurse|gardener|engineer|librarian|coach|teacher|technician|pharmacist)"
      - "(night|duty) (manager|nurse|porter|supervisor|doctor)"
  city:
    names: [city, town, municipality, village, locality]
    values:
      - "{city}"
      - "{city}"
      - "{small_town}"
  country:
    names: [country, nation]
    values:
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "{country}"
      - "(Bahamas|Dominican Republic|Gambia|Maldives|Netherlands|Philippines|Seychelles|UK|United Arab Emirates|United Kingdom|United States|USA)"
  region:
    names: [region, state, province, county, territory]
    values:
      - "{region}"
      - "{region}"
      - "{region}"
      - "{region}"
      - "(AL|AZ|CA|CO|FL|GA|IL|KY|MA|MN|NC|NJ|NV|NY|OH|PA|TX|VT|WA|WI)"
  address:
    names: [address, street, road]
    values:
      - "<street_address>"
  landmark:
    names: [landmark, poi, attraction, venue, site, park]
    values:
      - "(Central Park|Hyde Park|Golden Gate Bridge|Eiffel Tower|Tower Bridge|Times Square|Grand Canyon|Niagara Falls|Lake Tahoe|Bondi Beach|Edinburgh Castle|Wembley Stadium|Heathrow Airport|Union Station|British Museum|Kew Gardens|Borough Market|Sherwood Forest|Statue of Liberty|Taj Mahal|Colosseum|Louvre|Sydney Opera House|Mount Fuji)"
      - "(Yellowstone|Yosemite|Banff|Zion|Acadia|Kruger|Serengeti|Glacier|Everglades) National Park"
      - "{city} (Airport|City Hall|Central Station|Zoo|Art Museum|Public Library|Botanical Gardens)"
      - "(Riverside|Lincoln|Victoria|Memorial|Jubilee|Lakeside|Washington|Greenwood) (Park|Gardens|Bridge|Stadium|Market|Nature Reserve)"
  room:
    names: [room, area, zone]
    values:
      - "{room}"
      - "{room}"
      - "{room}"
      - "{room}"
      - "{room}"
      - "(upstairs|downstairs) (bathroom|bedroom|hallway|toilet|office|closet)"
      - "((main|guest|small) (bathroom|bedroom)|(spare|back|front) (room|bedroom)|(front|back) (porch|garden|hall))"
      - "{first_name}'s (room|office|bedroom)"
  facility:
    names: [location, place, destination, department, ward, station, goal, source, origin, target, waypoint,
      dropoff, pickup]
    values:
      - "{facility}"
      - "{facility}"
      - "{facility}"
      - "{facility}"
      - "{room}"
      - "{room}"
      - "((north|south|east|west|main|rear) (entrance|exit|stairwell|elevator|car park|loading dock)|main (lobby|warehouse|lab|reception|cafeteria))"
      - "(room {100..499}|(room|ward|lab|dock|gate|aisle|station|table|desk) {1..24}|(zone|building|ward|dock) (A|B|C|D|E|F)|(gate|room|ward) {1..9}(A|B|C))"
  outdoors:
    names: [field, plot, outdoor, terrain, paddock]
    values:
      - "{outdoor}"
      - "{outdoor}"
      - "{outdoor}"
      - "((north|south|east|west|back|far|upper|lower) (field|meadow|paddock|pasture|orchard|vineyard)|(front|back) (lawn|yard|gate|fence|hedge))"
  furniture:
    names: [furniture, surface, fixture, support]
    values:
      - "{furniture}"
      - "{furniture}"
      - "{furniture}"
      - "{furniture}"
      - "((kitchen|bathroom) (counter|sink|cabinet|shelf|drawer|cupboard)|(top|bottom|middle) (shelf|drawer)|office (desk|chair)|bedroom (dresser|wardrobe|mirror))"
      - "((<common_colour>|leather|big|small) (armchair|sofa|couch|chair|stool|ottoman)|(wooden|metal|big|small) (table|desk|bench|cabinet|shelf))"
  container:
    names: [container, receptacle, vessel, bin, holder]
    values:
      - "{container}"
      - "{container}"
      - "{container}"
      - "{container}"
      - "(big|small|empty|large) {container}"
      - "((<common_colour>|plastic) (bin|box|bucket|basket|crate|tray|tub|bag|bowl|cup)|glass (jar|bottle|bowl|beaker|vial)|cardboard (box|tube)|paper (bag|cup)|metal (tray|drum|can))"
  item:
    names: [item, object, thing, product, goods, cargo, payload, supply, supplies, article, load, package,
      theme, belonging]
    values:
      - "{item}"
      - "{item}"
      - "{item}"
      - "{item}"
      - "{item}"
      - "{item}"
      - "{portable_item}"
      - "{retail_product}"
      - "{household_supply}"
      - "<common_colour> (<garment>|mug|cup|folder|bag|backpack|ball|block|towel|blanket|pen|notebook|umbrella|suitcase|box|bottle|cushion)"
      - "((new|old|spare) {portable_item}|(clean|dirty|wet|folded) (towel|shirt|sheets|socks|blanket|apron)|(empty|heavy|small|large|sealed) (box|crate|carton|package|jar|bag))"
      - "(plastic (cup|bottle|bag|fork|tray)|wooden (spoon|block|crate|ruler)|leather (wallet|jacket|gloves|bag)|wool (socks|scarf|sweater|blanket)|ceramic (mug|bowl|vase|plate)|(big|small) <common_colour> (box|ball|cube|bag))"
      - "(bottle of (water|juice|milk|wine|shampoo)|box of (tissues|screws|gloves|pens|cereal|chocolates)|bag of (rice|apples|ice|flour|chips)|can of (soda|soup|beans|paint)|roll of (tape|paper towels)|pack of (batteries|gum|napkins)|cup of (coffee|tea))"
      - "({tool}|{supply}|{food})"
  tool:
    names: [tool, part, component, instrument, equipment, hardware]
    values:
      - "{tool}"
      - "{tool}"
      - "{tool}"
      - "{tool}"
      - "({4..19} mm (wrench|spanner|socket|drill bit|bolt|nut|washer|allen key)|(steel|brass) (bolt|nut|screw|washer|hinge|pipe|bracket|valve))"
      - "((small|large|spare|new|old) (hammer|wrench|screwdriver|clamp|brush|filter|gasket|bearing|motor|hose|saw)|cordless (drill|sander|screwdriver)|rubber (mallet|gasket|hose))"
  supply:
    names: [medication, medicine, drug, reagent, chemical, specimen, sample, liquid, substance, solution]
    values:
      - "{supply}"
      - "{supply}"
      - "{supply}"
      - "{supply}"
      - "{supply}"
      - "(sterile (gauze|saline|swabs|syringes|needles|bandages|water)|diluted (bleach|ethanol|hydrochloric acid)|fresh (buffer|culture medium|bandages)|spare (inhaler|syringes|catheter))"
  device:
    names: [device, appliance, machine, entity, gadget]
    values:
      - "{device}"
      - "{device}"
      - "{device}"
      - "{device}"
      - "({living_space} (lamp|light|fan|heater|speaker|tv|radiator|thermostat|air purifier)|kitchen (radio|kettle|fridge)|office (printer|computer|scanner|router)|backup (generator|pump))"
  food:
    names: [food, dish, meal, ingredient, snack, recipe, grocery, fruit, vegetable]
    values:
      - "{food}"
      - "{food}"
      - "{food}"
      - "{food}"
      - "{recipe_dish}"
      - "((grilled|fried|baked|smoked) (chicken|fish|salmon|tofu|shrimp)|(fresh|frozen|sliced) (strawberries|mango|peaches|pineapple|mushrooms|bread)|(steamed|roasted) (broccoli|carrots|potatoes|cabbage)|(homemade|vegan) {recipe_dish})"
      - "((tomato|chicken|lentil|onion|pumpkin|mushroom) soup|(tuna|egg|chicken|ham|turkey|cheese) (salad|sandwich)|(cherry|pumpkin|pecan|chicken) pie|(lamb|chicken|chickpea|vegetable) curry)"
  drink:
    names: [drink, beverage]
    values:
      - "{drink}"
      - "{drink}"
      - "{drink}"
      - "{drink}"
      - "((iced|large|small|decaf) (coffee|latte|americano|mocha|cappuccino|tea)|(cold|sparkling) (water|lemonade|cider)|diet (cola|soda)|double (espresso|whisky)|(hot|warm) (milk|water|cocoa))"
  cuisine:
    names: [cuisine]
    values:
      - "{cuisine}"
  plant:
    names: [plant, crop, flower, tree, seed, herb]
    values:
      - "{plant}"
  animal:
    names: [animal, pet, species, livestock]
    values:
      - "{animal}"
  colour:
    names: [color, colour, hue, shade, tint]
    values:
      - "{colour}"
      - "{colour}"
      - "{colour}"
      - "{colour}"
      - "((light|dark|pale) (blue|green|gray|grey|pink|purple|brown|yellow)|(bright|deep) (red|blue|green|orange|pink|purple)|(warm|soft|cool) white|(sky|navy|royal) blue)"
  material:
    names: [material, fabric]
    values:
      - "(aluminum|brass|canvas|cardboard|ceramic|copper|cotton|denim|foam|glass|leather|linen|metal|nylon|paper|plastic|rubber|silk|steel|stone|wood|wool)"
  date:
    names: [date, day, deadline]
    values:
      - "<date>"
      - "<date>"
      - "<date>"
      - "(next (week|month|year)|this (weekend|week)|the day after tomorrow|Christmas|New Year's Eve|Easter|tonight)"
  time:
    names: [time, when, hour, clock, datetime]
    values:
      - "<clock>"
      - "<clock>"
      - "<clock>"
      - "<clock>"
      - "(today|tomorrow|<weekday>|next <weekday>|<month> {1..28}) at <clock>"
      - "{1..11}[:30][ am| pm] (tomorrow|on <weekday>)"
      - "in <duration>"
      - "<duration> from now"
      - "<date>"
      - "(this|tomorrow) (morning|afternoon|evening)"
  duration:
    names: [duration, period, interval, delay, timeout]
    values:
      - "<duration>"
      - "<duration>"
      - "<duration>"
      - "(1 hour|{2..6} hours) and {5..55,5} minutes"
  title:
    names: [title, song, track, album, movie, film, book, show, playlist, episode, podcast, work, game]
    values:
      - "<title>"
      - "{song_title}"
      - "{film_title}"
      - "{book_title}"
      - "({series_title}|{playlist_name})"
  genre:
    names: [genre, style]
    values:
      - "{genre}"
      - "{genre}"
      - "{genre}"
      - "((classic|indie|alternative|hard|soft|punk) rock|(smooth|modern|latin) jazz|(indie|acoustic) (folk|pop)|deep house|heavy metal|delta blues)"
  sport:
    names: [sport, activity, exercise, workout]
    values:
      - "{sport}"
  organisation:
    names: [organisation, organization, company, business, brand, vendor, supplier, store, shop, carrier,
      employer]
    values:
      - "{organisation}"
      - "{organisation}"
      - "({surname} (Ltd|Inc|Group|Foods|Logistics|Motors|Labs|Systems|and Sons)|{city} (University|General Hospital|Savings Bank))"
  restaurant:
    names: [restaurant, cafe, bar, eatery]
    values:
      - "<eatery>"
  app:
    names: [app, application, service, platform]
    values:
      - "<service>"
      - "<service>"
      - "(Netflix|WhatsApp|Slack|Zoom|Chrome|Excel|Instagram|Skype|Outlook|Teams|Telegram)"
  language:
    names: [language]
    values:
      - "<language>"
  message:
    names: [message, text, phrase, note, announcement, content, body, words, utterance, speech, caption,
      comment]
    values:
      - "<personal_message>"
      - "<personal_message>"
      - "<personal_message>"
      - "<public_message>"
      - "<public_message>"
      - "<courtesy_message>"
  task:
    names: [task, reminder, todo, chore, errand]
    values:
      - "<chore>"
  subject:
    names: [topic, subject, query, keyword, search, term, label, tag]
    values:
      - "{study_subject}"
      - "<search_query>"
      - "<search_query>"
      - "({film_title}|{book_title}|{author_name})"
  event:
    names: [event, meeting, appointment, occasion]
    values:
      - "<event_name>"
  code:
    names: [code, id, identifier, sku, serial, reference, barcode]
    values:
      - "<capital>[<capital>][<capital>][-]{1..9}{digit}[{digit}][{digit}]"
      - "{1..9}{digit}{digit}[-]<capital>[{digit}]"

rules:
  common_colour: "(red|blue|green|yellow|black|white|gray|brown|pink|purple)"
  garment: "(shirt|jacket|scarf|hat|sweater|coat|dress|hoodie|tie|cap)"
  street_address: >-
    [{1..999} ]({surname}|(Oak|Maple|Elm|Cedar|Pine|Church|Mill|Park|Station|Lake|Hill|Market|King|Queen|Bridge|Willow|Main))
    (Street|Road|Avenue|Lane|Drive|Way|Square|Boulevard|St|Ave)
  event_name: >-
    ((team|weekly|staff|project|sales|board) (meeting|lunch|review|standup|workshop)|(family|birthday|anniversary|holiday)
    (dinner|party|brunch)|{first_name}'s (birthday|party|wedding|graduation|interview|recital|checkup)|(band|dress|wedding)
    rehearsal|(safety|first aid|soccer) training|(dentist|vet) appointment|job interview|book club)
  search_query: >-
    ({study_subject}|(hotels|museums|restaurants|jobs|things to do|parking|hiking trails) in {city}|history of
    {country}|{recipe_dish} recipe|{sport} for beginners|{animal} facts|{retail_product} reviews)
  chore: >-
    ((call|email|visit|thank|text) ({first_name}|my {relative})|call the
    (dentist|bank|plumber|vet|school|landlord|pharmacy)|(buy|order|pick up) ({food}|{household_supply})|pay the
    (rent|(gas|water|phone|electricity|credit card) bill|babysitter|parking fine)|(clean|tidy|vacuum|paint) the
    {living_space}|(water the (plants|garden|tomatoes)|mow the lawn|rake the leaves|take out the (trash|recycling)|defrost
    the freezer|change the (sheets|air filter|light bulb))|(feed the (cat|dog|fish)|walk the dog|pick up the (kids|dry
    cleaning|prescription)|take my (pills|vitamins|medication))|(wash the (car|dishes|windows|towels)|(do|fold|hang up) the
    laundry|iron my shirts|(empty|load) the dishwasher)|(finish|send|print|review|submit) the
    (report|invoice|slides|application|contract|budget|timesheet)|(charge my (phone|laptop|headphones)|back up my
    (photos|laptop)|renew my (license|insurance|gym membership)|return the (library books|{retail_product})|book (a table|the
    flights|a hotel))|(fix|replace) the (tap|doorbell|fence|printer|smoke alarm|shower head))
  personal_message: >-
    (i'm (running late|on my way|almost there|stuck in traffic|at the (station|office|airport|store|gym)|leaving now|working
    late tonight|not feeling well)|i'll be (home|there|back) (soon|in <short_duration>|by {hour}|after
    (lunch|work|dinner))|(i'll|i can) (call|text|see|meet) you (later|tomorrow|tonight|after work|on <weekday>)|(i need|i
    forgot|i still have|i promised) to <chore>|we (need|are out of|are low on) ({household_supply}|{food})|i left (the
    keys|my {portable_item}|the paperwork) (in the ({living_space}|car)|on the (table|desk|counter))|{first_name}
    (called|says hello|is running late|is off sick today|can't make it[ on <weekday>]|is coming (to dinner|over)
    <upcoming>|got the job)|the (meeting|party|interview|appointment|game|lesson) (is at {hour}[ tomorrow]|has moved to
    <weekday>|was cancelled|went well)|(my|the) (train|flight|bus) (is delayed|was cancelled|is on time|gets in at
    {hour})|we're having {recipe_dish} for dinner)
  public_message: >-
    ((dinner|lunch|breakfast|the coffee|your order|your table|your room) is ready|(the|your)
    (package|delivery|taxi|order|food) (is here|has arrived|is on its way)|the (meeting|show|tour|class|presentation) (starts
    in {5..30,5} minutes|is about to begin|is in room {1..40}|has been cancelled)|the
    (store|office|library|cafeteria|pool|gym) (closes at {4..10}|opens at {6..10}|is closed (today|tomorrow|on
    <weekday>))|the (elevator|printer|wifi|coffee machine|heating) is (out of order|working again|being repaired)|there is
    (cake|pizza|fresh coffee|free fruit) in the (kitchen|break room|lobby|cafeteria)|(we're hiring|we open at {6..10}
    tomorrow|tickets go on sale <future_day>|there is a fire drill <future_day>))
  courtesy_message: >-
    ((hello|good morning|good night|welcome home|happy birthday|congratulations|well done|good luck|thank you|get well
    soon|happy anniversary)[ {first_name}]|welcome to ({city}|our (office|store|hotel|home))|have a (great|nice|lovely|safe)
    (day|trip|weekend|evening|flight)|thanks for (coming|waiting|your help|dinner|the gift|your patience)|(mind the
    step|watch your head|careful, the floor is wet|excuse me, coming through|please keep this area clear|enjoy your
    meal)|please (take a seat|wash your hands|sign in at reception|close the door behind you|call me back|wear your
    badge)|(don't forget|remember) your (keys|umbrella|lunch|badge|coat|homework)|(i love you|i miss you|sorry i'm late|see
    you (soon|tomorrow|on <weekday>)))

lists:
  first_name: [Aaliyah, Aaron, Abby, Abdul, Abigail, Ada, Adam, Aditi, Adrian, Agnes, Ahmed, Aidan, Aiko,
    Aisha, Akira, Alan, Alba, Albert, Alejandro, Alex, Alfie, Ali, Alice, Alison, Amanda, Amara, Amelia, Amir,
    Amy, Ana, Ananya, Anders, Andre, Andrew, Angela, Anita, Anna, Anthony, Anton, Archie, Aria, Arjun, Arthur,
    Asha, Ashley, Astrid, Audrey, Ava, Ayesha, Barbara, Barry, Beatriz, Becky, Bella, Ben, Bernard, Beth,
    Betty, Bianca, Bilal, Bill, Bjorn, Blake, Bob, Bonnie, Boris, Brad, Brandon, Brenda, Brian, Bridget,
    Bruce, Bruno, Caleb, Callum, Cameron, Camila, Carl, Carla, Carlos, Carmen, Carol, Catherine, Cecilia,
    Cedric, Chad, Charles, Charlie, Charlotte, Chen, Chiara, Chidi, Chloe, Chris, Cindy, Claire, Clara, Cody,
    Colin, Connor, Craig, Cynthia, Daisy, Dan, Dana, Daniel, Danielle, Darius, Darren, Dave, David, Deborah,
    Deepak, Denise, Dennis, Derek, Diana, Diego, Dmitri, Dominic, Donna, Doris, Douglas, Duncan, Dylan, Earl,
    Eddie, Edith, Edward, Eleanor, Elena, Eli, Elijah, Elizabeth, Ella, Ellen, Elsa, Emeka, Emil, Emily, Emma,
    Enrique, Eric, Erin, Esther, Ethan, Eva, Evan, Evelyn, Ezra, Faisal, Farah, Fatima, Felix, Fernando, Finn,
    Fiona, Florence, Frances, Frank, Fred, Freya, Gabby, Gabriel, Gareth, Gary, Gavin, Gemma, Geoff, George,
    Gerald, Gina, Giovanni, Gloria, Gordon, Grace, Greg, Greta, Gustavo, Gwen, Hailey, Hamza, Hana, Hank,
    Hannah, Hans, Harold, Harriet, Harry, Hassan, Hazel, Heather, Hector, Heidi, Helen, Henry, Hiroshi, Holly,
    Howard, Hugo, Ian, Ibrahim, Ida, Igor, Imani, Ines, Ingrid, Irene, Iris, Isaac, Isabel, Isla, Ivan, Ivy,
    Jack, Jackie, Jacob, Jade, Jake, Jamal, James, Jamie, Jane, Janet, Jared, Jasmine, Jason, Javier, Jeff,
    Jenna, Jennifer, Jerry, Jessica, Jill, Jim, Jin, Joan, Joanna, Joe, Joel, John, Jonas, Jorge, Jose, Josh,
    Joyce, Juan, Judy, Julia, Jun, Justin, Kai, Kamal, Karen, Karim, Kate, Katie, Kayla, Keisha, Keith, Kelly,
    Ken, Kenji, Kevin, Kim, Kiran, Kofi, Kwame, Kyle, Larry, Lars, Laura, Lauren, Layla, Leah, Leila, Lena,
    Leo, Leon, Liam, Lily, Linda, Ling, Lisa, Liz, Logan, Lola, Lorenzo, Louis, Lucas, Lucy, Luis, Luke,
    Lydia, Maggie, Malik, Marco, Marcus, Margaret, Maria, Mario, Mark, Marta, Martin, Mary, Mason, Mateo,
    Matt, Maureen, Max, Maya, Megan, Mehmet, Mei, Melissa, Mia, Michael, Miguel, Mike, Mila, Miriam, Mohammed,
    Molly, Monica, Nadia, Nancy, Naomi, Nasser, Natalie, Nathan, Neil, Nia, Nick, Nicole, Nigel, Nikhil, Nina,
    Noah, Nora, Norman, Olga, Oliver, Olivia, Omar, Oscar, Otto, Owen, Pablo, Paige, Pamela, Patrick, Paul,
    Paula, Pedro, Penny, Peter, Philip, Phoebe, Pia, Pierre, Priya, Quentin, Quinn, Rachel, Rafael, Rahul,
    Raj, Ralph, Ramon, Ravi, Ray, Rebecca, Reza, Ricardo, Richard, Rita, Rob, Robert, Roger, Rohan, Ron, Rory,
    Rosa, Ruby, Ruth, Ryan, Sabine, Sally, Salma, Sam, Samantha, Sandra, Sanjay, Sara, Sasha, Scott, Sean,
    Sebastian, Sergei, Seth, Shane, Sharon, Sheila, Simon, Siobhan, Sofia, Sonia, Sophie, Stan, Stella,
    Stephanie, Steve, Stuart, Sunil, Susan, Sven, Tamara, Tanya, Tariq, Ted, Teresa, Tessa, Theo, Thomas, Tim,
    Tina, Toby, Todd, Tom, Tony, Tracy, Travis, Trevor, Tyler, Uma, Ursula, Valerie, Vanessa, Vera, Victor,
    Vikram, Vincent, Vivian, Walter, Wanda, Wayne, Wei, Wendy, Will, William, Xavier, Ximena, Yara, Yasmin,
    Yolanda, Yuki, Yuri, Yusuf, Zach, Zainab, Zara, Zoe]
  surname: [Abbott, Abe, Acosta, Adams, Ahmed, Ali, Allen, Alvarez, Anderson, Andersson, Armstrong, Atkinson,
    Bailey, Baker, Banerjee, Barnes, Bauer, Becker, Bell, Bennett, Berg, Bianchi, Bishop, Boyd, Bradley,
    Brooks, Brown, Burke, Burns, Campbell, Carter, Castillo, Chang, Chavez, Chen, Choi, Clark, Cohen, Coleman,
    Collins, Cooper, Costa, Cox, Cruz, Das, Davies, Dawson, Delgado, Diaz, Dixon, Doyle, Dubois, Duncan,
    Edwards, Ellis, Eriksen, Evans, Ferrari, Fischer, Fisher, Fitzgerald, Fletcher, Flores, Ford, Foster, Fox,
    Franklin, Fraser, Gallagher, Garcia, Gibson, Gomez, Gonzalez, Gordon, Graham, Grant, Gray, Griffin, Gupta,
    Haddad, Hall, Hamilton, Hansen, Harris, Hart, Hayes, Henderson, Hernandez, Hill, Hoffman, Holmes, Howard,
    Hughes, Hunt, Hussain, Ito, Ivanov, Iyer, Jackson, Jenkins, Jensen, Johnson, Jones, Kaplan, Kelly,
    Kennedy, Khan, Kim, King, Klein, Kowalski, Kruger, Kumar, Lambert, Lang, Larsen, Lee, Lewis, Lindgren,
    Lloyd, Lopez, MacDonald, Marshall, Martinez, Mason, McCarthy, Mendoza, Mensah, Meyer, Miller, Mills,
    Mitchell, Moore, Morales, Moreau, Morgan, Murphy, Murray, Nair, Nakamura, Nelson, Nguyen, Nielsen, Novak,
    O'Brien, O'Connor, Okafor, Olsen, Ortiz, Osei, Owens, Palmer, Park, Parker, Patel, Pereira, Perez,
    Peterson, Petrov, Phillips, Popescu, Porter, Powell, Price, Quigley, Rahman, Ramirez, Rao, Reed, Reyes,
    Reynolds, Rivera, Roberts, Robinson, Rodriguez, Romano, Ross, Rossi, Russell, Ryan, Sanchez, Santos, Sato,
    Schmidt, Schneider, Scott, Shah, Sharma, Shaw, Silva, Simmons, Singh, Smith, Spencer, Stewart, Stone,
    Sullivan, Suzuki, Tanaka, Taylor, Thompson, Torres, Tran, Turner, Underwood, Van Dijk, Vargas, Vasquez,
    Wagner, Walker, Wallace, Walsh, Wang, Ward, Watson, Webb, Weber, West, Williams, Wilson, Wong, Wood,
    Wright, Xu, Yamamoto, Yilmaz, Young, Zhang, Zimmerman]
  relative: [aunt, best friend, boss, boyfriend, brother, colleague, cousin, dad, daughter, father, friend,
    girlfriend, granddaughter, grandma, grandpa, grandson, husband, landlord, mom, mother, mother-in-law, mum,
    neighbor, nephew, niece, partner, roommate, sister, son, uncle, wife]
  role: [accountant, babysitter, barber, bartender, builder, carpenter, cashier, chef, cleaner, clerk, coach,
    concierge, contractor, cook, courier, dentist, designer, dispatcher, doctor, driver, electrician,
    engineer, farmer, foreman, gardener, guard, housekeeper, inspector, intern, janitor, lawyer, librarian,
    manager, mechanic, midwife, nurse, operator, packer, paramedic, pharmacist, photographer, pilot, plumber,
    porter, professor, receptionist, researcher, scientist, secretary, student, supervisor, surgeon, teacher,
    technician, therapist, vet, waiter, welder]
  city: [Aberdeen, Abu Dhabi, Accra, Addis Ababa, Adelaide, Albany, Albuquerque, Algiers, Amman, Amsterdam,
    Anchorage, Ankara, Antwerp, Athens, Atlanta, Auckland, Austin, Baghdad, Baku, Baltimore, Bangalore,
    Bangkok, Barcelona, Basel, Baton Rouge, Beijing, Beirut, Belfast, Belgrade, Bergen, Berlin, Bilbao,
    Birmingham, Bogotá, Boise, Bologna, Bordeaux, Boston, Bratislava, Brighton, Brisbane, Bristol, Brooklyn,
    Brussels, Bucharest, Budapest, Buenos Aires, Buffalo, Busan, Cairo, Calgary, Cambridge, Canberra,
    Cape Town, Caracas, Cardiff, Casablanca, Charleston, Chennai, Chicago, Christchurch, Cincinnati,
    Cleveland, Cologne, Colombo, Columbus, Copenhagen, Cork, Dakar, Dallas, Dar es Salaam, Delhi, Denver,
    Des Moines, Detroit, Dhaka, Doha, Dubai, Dublin, Durban, Edinburgh, Edmonton, El Paso, Florence,
    Fort Worth, Frankfurt, Fresno, Gdansk, Geneva, Glasgow, Gothenburg, Guadalajara, Halifax, Hamburg, Hanoi,
    Harare, Havana, Helsinki, Hong Kong, Honolulu, Houston, Hyderabad, Indianapolis, Istanbul, Jacksonville,
    Jaipur, Jakarta, Jerusalem, Johannesburg, Kampala, Kansas City, Karachi, Kathmandu, Kigali, Kingston,
    Kolkata, Krakow, Kuala Lumpur, Kyiv, Kyoto, La Paz, Lagos, Lahore, Las Vegas, Leeds, Leipzig, Lima,
    Lisbon, Little Rock, Liverpool, Ljubljana, London, Los Angeles, Louisville, Lyon, Madison, Madrid,
    Manchester, Manila, Marrakesh, Marseille, Medellín, Melbourne, Memphis, Mexico City, Miami, Milan,
    Milwaukee, Minneapolis, Montevideo, Montreal, Moscow, Mumbai, Munich, Nagoya, Nairobi, Naples, Nashville,
    New Orleans, New York, Newcastle, Nottingham, Oakland, Omaha, Orlando, Osaka, Oslo, Ottawa, Oxford,
    Palermo, Paris, Perth, Philadelphia, Phoenix, Pittsburgh, Portland, Porto, Prague, Pune, Quito, Raleigh,
    Reno, Reykjavik, Richmond, Riga, Rio de Janeiro, Riyadh, Rome, Rotterdam, Sacramento, Salt Lake City,
    Salzburg, San Antonio, San Diego, San Francisco, San Jose, Santa Fe, Santiago, Sapporo, Sarajevo,
    Savannah, Seattle, Seoul, Seville, Shanghai, Sheffield, Shenzhen, Singapore, Sofia, Spokane, St. Louis,
    Stockholm, Stuttgart, Sydney, São Paulo, Taipei, Tallinn, Tampa, Tashkent, Tbilisi, Tehran, Tel Aviv,
    Tokyo, Toronto, Toulouse, Tucson, Tulsa, Tunis, Turin, Utrecht, Valencia, Vancouver, Venice, Vienna,
    Vilnius, Warsaw, Wellington, Wichita, Winnipeg, Yokohama, York, Zagreb, Zürich]
  country: [Afghanistan, Albania, Algeria, Andorra, Angola, Argentina, Armenia, Australia, Austria,
    Azerbaijan, Bahrain, Bangladesh, Barbados, Belarus, Belgium, Belize, Benin, Bhutan, Bolivia,
    Bosnia and Herzegovina, Botswana, Brazil, Brunei, Bulgaria, Burkina Faso, Burundi, Cambodia, Cameroon,
    Canada, Cape Verde, Chad, Chile, China, Colombia, Costa Rica, Croatia, Cuba, Cyprus, Czechia, Denmark,
    Djibouti, Ecuador, Egypt, El Salvador, England, Eritrea, Estonia, Ethiopia, Fiji, Finland, France, Gabon,
    Georgia, Germany, Ghana, Greece, Greenland, Grenada, Guatemala, Guinea, Guyana, Haiti, Honduras, Hungary,
    Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel, Italy, Ivory Coast, Jamaica, Japan, Jordan,
    Kazakhstan, Kenya, Kosovo, Kuwait, Kyrgyzstan, Laos, Latvia, Lebanon, Lesotho, Liberia, Libya,
    Liechtenstein, Lithuania, Luxembourg, Madagascar, Malawi, Malaysia, Mali, Malta, Mauritania, Mauritius,
    Mexico, Moldova, Monaco, Mongolia, Montenegro, Morocco, Mozambique, Myanmar, Namibia, Nepal, New Zealand,
    Nicaragua, Niger, Nigeria, North Macedonia, Norway, Oman, Pakistan, Panama, Papua New Guinea, Paraguay,
    Peru, Poland, Portugal, Qatar, Romania, Russia, Rwanda, Samoa, Saudi Arabia, Scotland, Senegal, Serbia,
    Sierra Leone, Slovakia, Slovenia, Somalia, South Africa, South Korea, Spain, Sri Lanka, Sudan, Suriname,
    Sweden, Switzerland, Syria, Taiwan, Tajikistan, Tanzania, Thailand, Togo, Tonga, Trinidad and Tobago,
    Tunisia, Turkey, Uganda, Ukraine, Uruguay, Uzbekistan, Vanuatu, Venezuela, Vietnam, Wales, Yemen, Zambia,
    Zimbabwe]
  region: [Alabama, Alaska, Alberta, Andalusia, Arizona, Arkansas, Bavaria, British Columbia, California,
    Catalonia, Colorado, Connecticut, Cornwall, Delaware, Devon, Florida, Georgia, Guam, Hawaii, Hokkaido,
    Idaho, Illinois, Indiana, Iowa, Kansas, Kent, Kentucky, Kerala, Louisiana, Maine, Manitoba, Maryland,
    Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire,
    New Jersey, New Mexico, New South Wales, New York, Normandy, North Carolina, North Dakota, Nova Scotia,
    Ohio, Oklahoma, Ontario, Oregon, Patagonia, Pennsylvania, Provence, Puerto Rico, Punjab, Quebec,
    Queensland, Rhode Island, Saxony, Sichuan, Sicily, South Carolina, South Dakota, Tasmania, Tennessee,
    Texas, Tuscany, Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming, Yorkshire, Yukon]
  room: [attic, balcony, basement, bathroom, bedroom, cellar, closet, conservatory, corridor, den,
    dining room, entryway, game room, garage, garden, guest room, gym, hall, hallway, home office, kids room,
    kitchen, landing, laundry room, library, living room, lobby, loft, lounge, master bedroom, mudroom,
    nursery, office, pantry, patio, playroom, porch, shed, shower room, studio, study, sunroom, terrace,
    toilet, utility room, workshop]
  facility: [accounting, archive, assembly line, atrium, auditorium, ballroom, bar, blood bank, boardroom,
    boiler room, break room, cafeteria, canteen, car park, cardiology, checkout, classroom, clean room,
    cold store, conference room, control room, copy room, courtyard, dispatch, elevator, emergency room,
    entrance, exit, front desk, gift shop, housekeeping, intensive care, lab, lecture hall, linen room,
    loading dock, locker room, luggage room, mail room, maternity, meeting room, mezzanine, nurses' station,
    oncology, operating theatre, outpatients, packing station, paint shop, pathology, pediatrics, pharmacy,
    physiotherapy, pool, quality control, radiology, receiving, reception, recovery room, restaurant,
    returns desk, rooftop, security desk, server room, shipping, showroom, spa, stairwell, sterile services,
    stockroom, storeroom, supply closet, terminal, tool crib, waiting room, warehouse]
  outdoor: [barn, beach, bridge, car park, driveway, fence, field, flower bed, forest, gate, greenhouse,
    hedge, hill, lake, landing pad, lawn, meadow, orchard, paddock, pasture, pier, playground, pond, quarry,
    river, roof, runway, silo, stable, tower, track, vegetable patch, vineyard, yard]
  furniture: [armchair, bathtub, bed, bedside table, bench, bookcase, bookshelf, cabinet, chair, coat rack,
    coffee table, conveyor, couch, counter, crib, cupboard, desk, dining table, drawer, dresser,
    filing cabinet, fireplace, fridge, locker, mantelpiece, mirror, nightstand, ottoman, piano, rack, rug,
    shelf, side table, sideboard, sink, sofa, stool, stove, table, trolley, tv stand, wardrobe, whiteboard,
    windowsill, workbench]
  container: [bag, barrel, basket, beaker, bin, bottle, bowl, box, bucket, can, carton, case, crate, cup,
    drum, envelope, flask, glass, jar, jug, mug, pack, packet, pallet, pan, pot, rack, sack, tank, tin, tote,
    tray, tub, tube, vial]
  item: [adapter, apron, backpack, badge, bag, ball, bathrobe, batteries, blanket, block, book, bottle, bowl,
    box, broom, bubble wrap, bucket, cable, calculator, camera, can, candle, cane, carton, charger, chart,
    clipboard, clock, coaster, coat, comb, crate, crutches, cube, cup, cushion, cylinder, diary, documents,
    doll, dustpan, envelope, eraser, extension cord, fire extinguisher, first aid kit, flashlight, folder,
    fork, glass, glasses, gloves, glue, goggles, gown, hair dryer, hanger, hat, headphones, hearing aid,
    helmet, ice bucket, invoice, iron, jacket, jar, key card, keyboard, keys, knife, labels, ladder, laptop,
    laundry basket, leash, letter, light bulb, lunch box, magazine, map, marker, mask, menu, mop, mouse, mug,
    napkin, newspaper, notebook, package, pallet, pan, paperwork, parcel, passport, pen, pencil, phone,
    picture frame, pillow, plant pot, plate, printer paper, puzzle, razor, receipt, remote, rope, ruler,
    safety vest, scarf, scissors, shampoo, sheets, shirt, shoes, shrink wrap, slippers, soap, socks,
    spare parts, sponge, spoon, stapler, suitcase, sweater, tablet, tape, teddy bear, thermos, ticket,
    tissues, toilet paper, toner, toothbrush, toothpaste, towel, toy, trash bag, tray, umbrella, usb stick,
    vase, walker, wallet, watch, water bottle, watering can, wheelchair, zip ties]
  tool: [allen key, bearing, belt, bolt, bracket, brush, caliper, chisel, circuit board, clamp, crowbar,
    drill, drill bit, file, filter, flange, forceps, fuse, gasket, gear, grinder, hammer, hinge, hoe, hose,
    housing, ladle, level, microscope, motor, multimeter, nail, nozzle, nut, pipe, pipette, pliers, pulley,
    rake, ratchet, relay, resistor, rivet, roller, sander, saw, scalpel, screw, screwdriver, sensor, shaft,
    shears, shovel, socket, soldering iron, spanner, spatula, spring, stethoscope, tape measure, thermometer,
    tongs, torque wrench, trowel, tweezers, valve, vise, washer, whisk, wrench]
  supply: [acetone, agar, antibiotics, aspirin, bandages, bleach, blood sample, buffer, catheter, cough syrup,
    culture medium, disinfectant, distilled water, dye, enzyme, ethanol, eye drops, gauze, glucose, glycerol,
    hand sanitizer, heparin, hydrochloric acid, ibuprofen, inhaler, insulin, iv bag, master mix, methanol,
    morphine, needles, oxygen, paracetamol, penicillin, plasma, primer, saline, serum, sodium chloride, swabs,
    syringes, urine sample, vaccine, vitamins]
  device: [air conditioner, air fryer, air purifier, alarm, blender, boiler, camera, ceiling light,
    centrifuge, charger, coffee machine, compressor, computer, console, conveyor, dehumidifier, dishwasher,
    doorbell, dryer, fan, freezer, fridge, generator, heater, humidifier, incubator, kettle, lamp, light,
    microwave, mixer, monitor, oven, printer, projector, pump, radiator, radio, rice cooker, router, scanner,
    socket, speaker, sprinkler, stereo, stove, thermostat, toaster, treadmill, tv, vacuum, washing machine]
  food: [apple pie, apples, avocado, bacon, bagels, bananas, beans, beef, blueberries, bread, broccoli,
    brownies, burgers, burritos, butter, cabbage, cake, carrots, cereal, cheese, cheesecake, chicken,
    chickpeas, chili, chocolate, cookies, corn, couscous, crackers, cream, croissants, cucumber, curry,
    dumplings, eggs, falafel, fish, fish and chips, flour, fries, garlic, grapes, ham, honey, hummus,
    ice cream, jam, kebab, lamb, lasagna, lemons, lentils, lettuce, mac and cheese, mango, meatballs, melon,
    muffins, mushrooms, noodles, nuts, oatmeal, olive oil, omelette, onions, oranges, pad thai, paella,
    pancakes, pasta, peaches, peanut butter, pears, peas, peppers, pineapple, pizza, popcorn, pork, potatoes,
    pretzels, pumpkin, ramen, rice, risotto, salad, salmon, salt, sandwiches, sausages, shrimp, soup,
    spaghetti, spinach, steak, stew, strawberries, sugar, sushi, tacos, toast, tofu, tomatoes, tuna, turkey,
    waffles, yogurt, zucchini]
  drink: [americano, apple juice, beer, black tea, cappuccino, chai, champagne, cider, cocoa, coffee, cola,
    energy drink, espresso, flat white, gin and tonic, ginger ale, green tea, herbal tea, hot chocolate,
    juice, kombucha, lager, latte, lemonade, margarita, martini, milk, milkshake, mocha, mojito, oat milk,
    orange juice, red wine, smoothie, soda, tea, tonic, water, whisky, white wine, wine]
  cuisine: [American, barbecue, Brazilian, Caribbean, Chinese, Ethiopian, French, fusion, German, Greek,
    halal, Indian, Italian, Japanese, Korean, kosher, Lebanese, Mediterranean, Mexican, Moroccan, Persian,
    Peruvian, Polish, seafood, Spanish, tapas, Thai, Turkish, vegan, vegetarian, Vietnamese]
  plant: [alfalfa, apple trees, bamboo, barley, basil, beans, cactus, canola, carrots, clover, coriander,
    corn, cotton, cucumbers, daisies, ferns, ivy, kale, lavender, lettuce, lilies, maize, mint, oats,
    olive trees, onions, orchids, parsley, peas, peppers, potatoes, rice, rosemary, roses, rye, sage,
    seedlings, soybeans, strawberries, succulents, sunflowers, thyme, tomatoes, tulips, vines, wheat]
  animal: [bear, bee, calf, cat, chicken, cow, crow, deer, dog, dolphin, donkey, duck, fox, frog, giraffe,
    goat, goldfish, goose, hamster, hedgehog, horse, kangaroo, lion, llama, monkey, mouse, panda, parrot,
    penguin, pig, pigeon, pony, rabbit, rat, shark, sheep, snake, spider, squirrel, tiger, turkey, turtle,
    whale, wolf, zebra]
  colour: [amber, beige, black, blue, brown, coral, cream, crimson, cyan, gold, gray, green, grey, indigo,
    ivory, lavender, lilac, lime, magenta, maroon, mint, navy, olive, orange, peach, pink, purple, red,
    scarlet, silver, tan, teal, turquoise, violet, white, yellow]
  material: [aluminum, brass, canvas, cardboard, ceramic, copper, cotton, foam, glass, leather, metal, paper,
    plastic, rubber, steel, stone, wooden, wool]
  trait: [big, broken, clean, dirty, dry, empty, extra, flat, folded, fragile, fresh, full, heavy, large,
    light, little, long, new, old, round, sealed, short, small, soft, spare, square, striped, tall, thick,
    thin, used, wet]
  genre: [afrobeat, ambient, bluegrass, blues, classical, country, dance, disco, drum and bass, eighties,
    flamenco, folk, funk, gospel, grunge, hip hop, house, indie, jazz, k-pop, latin, lo-fi, metal, nineties,
    opera, piano, pop, punk, "r&b", rap, reggae, rock, salsa, ska, soul, swing, techno, trance]
  sport: [badminton, baseball, basketball, boxing, climbing, cricket, cycling, darts, football, golf, hiking,
    hockey, karate, pilates, rowing, rugby, running, skiing, soccer, surfing, swimming, tennis, volleyball,
    yoga]
  organisation: [Adidas, Aldi, Amazon, Apple, BBC, Best Buy, Boeing, Bosch, Costco, DHL, Disney, FedEx, Ford,
    General Electric, Google, Home Depot, Ikea, Lego, Lidl, Microsoft, NASA, Nestle, Nike, Pfizer, Red Cross,
    Samsung, Shell, Siemens, Sony, Starbucks, Target, Tesco, Tesla, Toyota, Unicef, United Nations, UPS, Visa,
    Walmart, Whole Foods]
  small_town: [Ashford, Aspen, Banff, Bath, Bend, Boulder, Bruges, Burlington, Canterbury, Carmel, Chester,
    Dayton, Dover, Duluth, Durham, Eugene, Exeter, Flagstaff, Galway, Ghent, Harrogate, Heidelberg, Inverness,
    Ithaca, Key West, Lancaster, Lucerne, Monterey, Napa, Newport, Norwich, Palm Springs, Park City, Pasadena,
    Plymouth, Princeton, Salem, Santa Cruz, Sedona, Siena, Springfield, St Albans, Stirling, Tacoma, Whitby,
    Winchester, Windsor]
  living_space: [basement, bathroom, bedroom, den, dining room, guest room, hallway, kitchen, living room,
    lounge, master bedroom, nursery, office, playroom, study]
  # Entries of portable_item and retail_product are singular and can follow "a".
  portable_item: [backpack, bag, blanket, book, bottle, bowl, box, brush, cable, calculator, camera, charger,
    clipboard, coat, comb, cup, cushion, flashlight, folder, fork, glass, hammer, hat, jacket, key, laptop,
    magazine, marker, mug, napkin, newspaper, notebook, pen, pencil, phone, pillow, plate, remote, ruler,
    scarf, screwdriver, sponge, spoon, stapler, sweater, tablet, towel, tray, wallet, water bottle]
  retail_product: [backpack, bike, blender, bookcase, camera, coffee maker, desk lamp, doormat, frying pan,
    hair dryer, jacket, kettle, keyboard, laptop, lawn mower, mattress, microwave, monitor, office chair,
    phone, phone case, printer, raincoat, rug, sleeping bag, stroller, suitcase, tablet, tent, toaster,
    toothbrush, tv, watch, yoga mat]
  household_supply: [batteries, bread, butter, cat food, cereal, coffee, conditioner, cooking oil, deodorant,
    diapers, dish soap, dog food, eggs, envelopes, foil, hand soap, laundry detergent, light bulbs, milk,
    napkins, orange juice, paper towels, printer paper, shampoo, sponges, sunscreen, tea bags, tissues,
    toilet paper, toothpaste, trash bags]
  recipe_dish: [apple pie, banana bread, brownies, burritos, carrot cake, cheesecake, chili, coleslaw,
    cookies, cornbread, crepes, curry, dumplings, falafel, fried rice, gnocchi, guacamole, hummus, lasagna,
    mac and cheese, meatballs, minestrone, moussaka, muffins, pad thai, paella, pancakes, pesto, pizza,
    quiche, ramen, ratatouille, risotto, scones, stew, tacos, tiramisu, waffles]
  takeaway_dish: [burgers, burritos, chicken wings, dumplings, falafel, fish and chips, fried chicken, kebabs,
    noodles, pad thai, pizza, ramen, sandwiches, sushi, tacos]
  savory_ingredient: [bacon, beans, beef, broccoli, cabbage, carrots, chicken, chickpeas, eggs, ham, lamb,
    lentils, mushrooms, noodles, pasta, pork, potatoes, pumpkin, rice, salmon, shrimp, spinach, tofu,
    tomatoes, tuna, turkey, zucchini]
  study_subject: [ancient Egypt, architecture, artificial intelligence, bees, black holes, climate change,
    coral reefs, dinosaurs, earthquakes, economics, electric cars, genetics, glaciers, Greek mythology,
    human anatomy, jazz, medieval castles, modern art, ocean currents, philosophy, photography, psychology,
    rainforests, renewable energy, sharks, space travel, the Cold War, the human brain, the Renaissance,
    the Roman Empire, the solar system, volcanoes, whales, wolves]
  rare_word: [ambiguous, benevolent, bureaucracy, candid, conscientious, eloquent, empathy, entrepreneur,
    ephemeral, frugal, hierarchy, hypothesis, irony, meticulous, mischievous, nostalgia, nuance, paradigm,
    pragmatic, resilient, serendipity, tenacious, ubiquitous, zealous]
  sports_team: [Ajax, Arsenal, Barcelona, Bayern, Boston, Celtic, Chelsea, Chicago, Dallas, Denver, Everton,
    Juventus, Liverpool, Miami, Napoli, Real Madrid, Seattle, Toronto]
  recording_artist: [ABBA, AC/DC, Amy Winehouse, Arctic Monkeys, Aretha Franklin, Bach, Beethoven, Björk,
    Blondie, Bob Dylan, Bob Marley, BTS, Chopin, Coldplay, Daft Punk, David Bowie, Dolly Parton,
    Ella Fitzgerald, Elton John, Elvis Presley, Eminem, Fleetwood Mac, Foo Fighters, Frank Sinatra, Green Day,
    Johnny Cash, Joni Mitchell, Led Zeppelin, Louis Armstrong, Madonna, Marvin Gaye, Metallica,
    Michael Jackson, Miles Davis, Mozart, Nina Simone, Nirvana, Oasis, Pink Floyd, Prince, Queen, Radiohead,
    Rihanna, Stevie Wonder, the Beach Boys, the Beatles, the Killers, the Rolling Stones, Tina Turner, U2,
    Whitney Houston]
  author_name: [Agatha Christie, Charles Dickens, Chinua Achebe, Ernest Hemingway, George Orwell,
    Haruki Murakami, Isabel Allende, Isaac Asimov, James Baldwin, Jane Austen, John Steinbeck, Kazuo Ishiguro,
    Leo Tolstoy, Margaret Atwood, Mark Twain, Mary Shelley, Maya Angelou, Oscar Wilde, Roald Dahl,
    Stephen King, Terry Pratchett, Toni Morrison, Virginia Woolf, Zadie Smith]
  song_title: [Africa, Bad Guy, Billie Jean, Blinding Lights, Bohemian Rhapsody, Born to Run, Brown Eyed Girl,
    Clair de Lune, Dancing Queen, Despacito, Dreams, Eye of the Tiger, Fly Me to the Moon, Hallelujah,
    Here Comes the Sun, Hey Jude, Hotel California, Imagine, Jolene, Lean on Me, Let It Be, Moon River,
    Mr. Brightside, Piano Man, Purple Rain, Respect, Ring of Fire, Rocket Man, Rolling in the Deep, September,
    Shape of You, Stand by Me, Superstition, Sweet Caroline, Take Five, Three Little Birds, Thriller,
    Uptown Funk, Viva la Vida, What a Wonderful World, Wonderwall, Yellow Submarine]
  film_title: [Alien, Avatar, Back to the Future, Barbie, Black Panther, Blade Runner, Casablanca, Coco, Dune,
    Finding Nemo, Forrest Gump, Ghostbusters, Gladiator, Groundhog Day, Home Alone, Inception, Inside Out,
    Interstellar, Jaws, Jurassic Park, La La Land, Mamma Mia, Mary Poppins, Moana, Oppenheimer, Paddington,
    Parasite, Pulp Fiction, Rocky, Shrek, Spirited Away, Star Wars, The Godfather, The Lion King, The Matrix,
    The Wizard of Oz, Titanic, Top Gun, Toy Story]
  book_title: [A Tale of Two Cities, Animal Farm, Anna Karenina, Beloved, Brave New World, Charlotte's Web,
    Don Quixote, Dracula, Emma, Frankenstein, Gone Girl, Great Expectations, Jane Eyre, Life of Pi,
    Little Women, Lord of the Flies, Matilda, Middlemarch, Moby Dick, Of Mice and Men, Pride and Prejudice,
    Rebecca, The Alchemist, The Book Thief, The Great Gatsby, The Hobbit, The Kite Runner, The Little Prince,
    The Secret Garden, Things Fall Apart, To Kill a Mockingbird, Treasure Island, War and Peace]
  series_title: [Black Mirror, Bluey, Breaking Bad, Bridgerton, Doctor Who, Downton Abbey, Friends,
    Game of Thrones, Grey's Anatomy, Only Murders in the Building, Seinfeld, Severance, Sherlock, Slow Horses,
    Squid Game, Star Trek, Stranger Things, Succession, Ted Lasso, The Bear, The Crown, The Office,
    The Simpsons]
  playlist_name: [Beach Day, Chill Vibes, Date Night, Deep Focus, Dinner Party, Feel Good, Golden Oldies,
    Guilty Pleasures, Lazy Sunday, Morning Coffee, Night Drive, Party Mix, Rainy Day, Road Trip, Running,
    Study Time, Summer Hits, Throwbacks, Workout]
