# Commands for the warehouse robot as people type and dictate them. Every wording here is model-written.
# This file holds only what is particular to the robot. Politeness, chatter, negations and the many ways to
# say stop come from the English pack, through `widen`.
name: robust
description: >-
  Commands for a warehouse robot in free wording, each with its JSON tool call, and everyday speech
  that must be answered with no action.
license: apache-2.0
language: en
personal_data: false
limitations:
  - A language model wrote the templates and their labels. No row was spoken or typed by a person.
  - Many sentences are grammatical nonsense, drawn at random from word lists.
  - A row holds one command. Requests for two actions, and destinations without the word "bay", are not taught.
  - A model trained on these rows is no safety device, and does not replace a hardware emergency stop.

widen: true
split: {method: stable, train: 0.9, val: 0.05, test: 0.05}
holdout:
  test_ood: {args: {bay: [56, 57, 58, 59, 60]}}
noise: {typos: 0.03, case: 0.3, punctuation: 0.25}
on_conflict: drop
columns: [bay]

tools:
  move_to:
    description: Drive to a numbered bay.
    args:
      bay: {type: integer, description: The number of the bay. The robot checks that it exists.}
      speed: {type: number, enum: [0.2, 0.4, 0.5, 0.8], default: 0.4, description: A share of top speed.}
    rows: 24000
    sentences:
      - {text: "<go> <bay>[[,] {speed}]", weight: 6}
      - {text: "({speed}[,] <go> <bay>|(go|move|drive|head) {speed} to <bay>|<go> <bay>(,| and|, but|.) {pace:speed}|{pace:speed}(,| and) <go> <bay>)", weight: 4}
      - {text: "{go_at:speed} [over |down |back ]to <bay>", weight: 2}
      - {text: "([[over |off |back ]to ]<bay>[[,] ({speed}|{pace:speed})]|({speed}|{pace:speed})[,] [to ]<bay>)", weight: 3}
      - {text: "<wanted_at> <bay>[[,] ({speed}|{pace:speed})]", weight: 3}
      - "<bay> (next|is next|it is|needs you|is your (destination|target|next stop)|is where you're going|is ready[,] go there)"
      - "<go> <bay>[ {speed}] (and wait[ there]|and stop there|and park|to pick up the pallet|for loading|next|again|right away|immediately)"
      - "(take|bring|carry|haul) (this|that|it|these boxes|the pallet) [over ]to <bay>[ {speed}]"
      - {text: "((go from <other_bay> to|leave <other_bay> and go to|not <other_bay>,|forget <other_bay>, go to) <bay>|go to <bay>(, not| instead of) <other_bay>)", weight: 0.6}
      - {text: "(point yourself at|beat a path to|wend your way to|strike out for) <bay>[ {speed}]", split: test_phrasing, weight: 0.2}
      - {text: "(it would help if you went|i was hoping you could pop along|the plan is for you to get across) to <bay>[ {speed}]", split: test_phrasing, weight: 0.2}
      - {text: "<bay> (is your next port of call|is where i'd like you|awaits, off you go)", split: test_phrasing, weight: 0.1}
      - {text: "(toddle|trek|wheel round|journey on) to <bay>[ {speed}]", split: test_phrasing, weight: 0.2}

  emergency_stop:
    description: Stop all movement at once.
    role: stop
    rows: {at_most: 1500}
    sentences:
      # The bare words are too important to be drawn for a test split.
      - {text: "<stop_word>", split: train}
      - "<stop_word>[,] (now|please|immediately|right there|at once|this instant|for a second|i said)"
      - "(stop|quit) (moving|driving|rolling|the robot|everything|going to <other_bay>)"
      - "(kill|cut|shut off) (the|your) (motors|engine|power)|(hit|slam on) the brakes|(watch|look) out|stay (put|where you are)"
      - {text: "(grind to a halt|stop in your tracks|come to rest|put the anchors on)[ now| at once| please]", split: test_phrasing}
      - {text: "(i'm begging you to|you had better|it's vital that you|the boss wants you to) <stop_word>", split: test_phrasing}
      - {text: "[hey |no |careful, ](don't shift from that spot|stay rooted where you are|no moving whatsoever|hold fast)", split: test_phrasing}

  get_battery:
    description: Report the battery level.
    rows: {at_most: 6000}
    sentences:
      - "(<battery>|<level>|[battery |charge ]percent left|<battery> (ok|low|full))"
      - "(check|report|show|show me|tell me|give me|read|get|update me on) [your |the |the current ](<level>|<battery>)"
      - "(what's|what is|how's|how is|where's) (your|the) (<level>|<battery>)[ at| like| looking like| doing| holding up]"
      - "how much <charge> (is left|remains|left|do you have[ left]|have you got[ left]|you got|is in the tank|have you used)"
      - "(how (full|low|charged|empty|healthy) (is your <battery>|are you)|(is|has) (your|the) <battery> [still |almost |running ](low|full|ok|charged|dead|dying|dropped|(above|below) half))"
      - "((are you |you |)[running ](low on|out of|good on|ok for) <charge>|are you [fully |still ](charged[ up]|running low)|(do you have|got|is there) (enough|any|much) <charge>[ left| to finish| to reach <other_bay>])"
      - "((do|will|when do) you need (to charge|to recharge|a charge|charging)[ soon]|(should i|do i need to) (charge you|plug you in))"
      - "how (long|much longer|far) (will (your|the) <battery> last|until you (need to charge|run out|die)|can you (run|go) on this charge)"
      - "(what percent[age] ([of ]<charge> is left|is your <battery> at|are you at)|how are (you|we) [doing ](on|for) <charge>|what's left in the (battery|tank))"
      - "(tell me|let me know|i wonder|do you know|check) (how much <charge> (is left|you have)|what your <level> is|if you need charging|whether your battery is low)"
      - "(i need|give me|run|do) a (<battery> (check|report|update|reading)|(update|report|reading) on your <battery>)"
      - {text: "(fill me in on|brief me on|i'm curious about|what can you tell me about) your <level>", split: test_phrasing, weight: 0.3}
      - {text: "(is there plenty of <charge> to spare|how depleted is your battery|whereabouts is your battery sitting|roughly what fraction of your <charge> remains)", split: test_phrasing, weight: 0.3}

  say:
    description: Speak a short phrase aloud.
    args:
      text: {type: string, minLength: 1, description: "The phrase as typed, without quotes or closing punctuation."}
    rows: 16000
    sentences:
      - {text: "(say|<say>) <text>", weight: 6}
      - {text: "(<say>|<say>|<say_this>)[,|:] (\"<text>\"|\"<text>\"|'<text>'|“<text>”)", weight: 2}
      - {text: "(<say>(:|,)|<say_this>(:|:|,|)) <text>", weight: 3}
      - {text: "(say|announce) <text> (out loud|aloud|to everyone|to them|over the speaker|for me|please|thanks|thank you)", weight: 2}
      - {text: "((out loud|loudly|over the speaker|to everyone)[,] (say|announce) <text>|\"<text>\"(,| -|.) (say|announce) (that|it))", weight: 0.5}
      - "(say|announce|tell <listeners>|let <listeners> know|warn <listeners>) that {saying:text}"
      - {text: "(be so good as to say|i'd love to hear you say|your job is to announce|kindly let the crew know) <text>", split: test_phrasing, weight: 0.2}
      - {text: "(say this for all to hear:|here's a line to say:|announce to the whole floor:) <text>", split: test_phrasing, weight: 0.15}

  none:
    description: Do nothing. The text is no complete command for this robot.
    rows: {at_most: 10000}
    sentences:
      - "(don't go to|do not drive to|never enter|avoid|stay away from|keep out of|skip|forget|not|anywhere but) <other_bay>"
      - "(<go> [the ]bay[ number][ um| i forget which|... what was it|, never mind]|(go|move|drive|head)[ to| there| {speed:_}]|{speed:_}|say[ something| that again]|announce|tell them|bay|which bay|report|check)"
      - "(keep going|carry on|continue|resume|slow down|speed up|turn (left|right|around)|back up|come here|follow me|go (home|forward|away)|go charge[ yourself]|charge your battery)"
      - "<go> (the (kitchen|office|dock|exit|charger|store)|(aisle|page|room|floor|gate|row|shelf) {bay:_})[ {speed:_}]"
      - "(<other_bay> (is|was|looks|isn't) (full|empty|closed|blocked|a mess|free|next to the door)|<other_bay> (has|needs|holds) (new stock|cleaning|a leak))"
      - "((i|he|she|they|the truck) (went to|drove to|was at|parked in|works in|likes)|i'm (going|walking) to|there's a spill in|the pallet is in) <other_bay>"
      - "((where is|what's in|who is at|how far is|did you go to|are you at|have you been to|how do i get to) <other_bay>|is <other_bay> (free|empty|open|clear))"
      - "(clean|sweep|inspect|scan|empty|lock|close|open|restock|reserve) <other_bay>"
      - "((my|his|the) (phone|laptop|car|scanner|remote|drill)['s] (battery is (dead|low|full)|needs (charging|a new battery)|ran out of <charge>)|(buy|order|replace|where are) (the|some) batteries)"
      - "((my|his|the) (phone|laptop|car|watch|clock|rain|music|conveyor) [has |just |finally ](stopped|froze|won't stop)|ok|okay|yes|um|uh|hmm|thanks|hello|robot|please)"
      - "(who's in charge|there is no charge|the power (is|went) out|i (have no|am low on) energy|(orange|apple) juice|what (did|would) (you|he|she) say|(he|she|they) said {saying:_}|that's hard to say|i didn't say that|how do you say cat in French)"
      - {text: "(under no circumstances go to|i forbid you to drive to|nobody has swept|remind me who signed off on) <other_bay>", split: test_phrasing, weight: 0.2}
      - {text: "((she|the driver) made a pit stop in (Leeds|town)|the (drill|radio) came with a spare battery|the hiccups would not stop (today|last night)|rumor has it that {saying:_})", split: test_phrasing, weight: 0.2}
      - {text: "(dig up everything on|pencil in|whip up|what's the going rate for) {words:_}", split: test_phrasing, weight: 0.2}

rules:
  bay_word: (bay|bay|bay|bay|bay|bay|bay (number|no.|num)|[the ](loading|storage|dock|charging) bay|the bay marked)
  bay: "(<bay_word> |<bay_word> |<bay_word> |<bay_word> |bay(#| #|-|)){bay}"
  other_bay: <bay_word> {bay:_}
  go: >-
    ((go|go|go|move|move|drive|drive|head|head|navigate|get|come|proceed|travel|roll|return|report|make your way|take yourself|keep going)
    (to|to|to|to|to|over to|(on over|down|up|back|out|along|across|on|straight|round|off|directly) to|towards|into)|
    (goto|visit|enter|approach|reach|find|(head|make|aim) for|(park|dock|wait|meet me) (at|in)|swing by|set (a course|your destination) (for|to)))
  wanted_at: ((i need|we want|they need) you (at|in|over at)|you're (needed|wanted|expected) (at|in)|(destination|target|next stop|next up)( is|:|)|you're going to|you should be at|how about|let's do)
  stop_word: (stop|halt|freeze|brake|abort|whoa|wait|emergency stop|e-stop|estop|hold it|hold on|stay|pause|don't move)
  battery: (battery|battery|battery|batteries|batt|charge|battery pack)
  charge: (battery|battery|charge|power|juice|energy|battery life)
  level: ((battery|battery|batt|charge|power|energy) (level|status|percentage|%|reading|left|remaining|report|check|situation)|battery (life|health|stats)|remaining (battery|charge|power)|state of charge)
  listeners: (them|everyone|everybody|him|her|people|the (team|crew|staff|workers|operator|driver|visitors))
  say: >-
    (say|say|say|say|say|say|announce|announce|tell <listeners>|tell <listeners>|(speak|shout|yell|whisper|broadcast|repeat|utter|recite|declare|state aloud|exclaim|proclaim|voice|pronounce|holler)|
    (call|shout|yell|speak|blurt|cry) out|(say|speak|read) (out loud|aloud)|say (loudly|clearly|to (everyone|them|the team))|announce to (everyone|everybody|them|the (team|crew|staff))|
    (say|speak|repeat|announce|utter|read out) the (word|words|phrase|sentence|message)|(reply|respond|answer|greet <listeners>) with|let <listeners> know|
    (inform|warn|notify|remind|alert) <listeners>|(use (your|the) (voice|speaker) to|let me hear you|speak up and) say)
  say_this: >-
    ((say|repeat|announce|speak|read|read out|broadcast|shout|tell <listeners>) (this|the following|these words|this message|exactly this)[ out loud| aloud]|
    (repeat|say) after me|repeat after me|read this (out|back)|make (an|this|the) announcement[ saying]|announcement|(give|send) <listeners> (this|the) message|
    (over|on|through) the (speaker|speakers|loudspeaker|intercom)[,] (say|announce)|text to speech|tts|your line is|(play|speak|broadcast) a message saying)
  text: ({words:text}|{saying:text})

lists:
  bay: {range: [1, 199], words: true, spellings: [{"-": " "}, {"-": " ", "hundred ": "hundred and "}, {"one hundred ": "a hundred and "}]}
  # "asap" asks for speed. "now" and "immediately" say when to start, and leave the speed alone.
  speed:
    values:
      - {in: "(slowly|slowly|slow|(very|really|real|nice and|extra|super) (slow|slowly)|carefully|gently|cautiously)", out: 0.2}
      - {in: "(slowly|[at |on |in |with ][a ](slow|low|reduced|minimum|gentle|crawling|walking|leisurely|snail's) (speed|pace)|at a crawl|[in ]slow mode|in low gear|slow and (steady|careful)|nice and (easy|gentle)|with (care|caution)|as slow[ly] as (you can|possible)|slowly and carefully|at (20%|20 percent|twenty percent|0.2) speed|(at )speed 0.2|leisurely|without rushing|sloo[o][o]w[ly]|slwoly|slowy|slowley|slolwy|carefuly|at a (snail's|turtle's) pace|real easy)", out: 0.2}
      - {in: "[at |at |at |on |with |using ](half|half|half|medium|medium|moderate) speed", out: 0.5}
      - {in: "([at ][a ](medium|moderate|half|middling|mid|intermediate)( |-)(pace|speed)|at half (your |the |)(speed|pace|power|throttle)|moderately|[at ](50%|50 percent|fifty percent|0.5)[ speed]|[at ]speed (0.5|medium)|half throttle)", out: 0.5}
      - {in: "(quickly|quickly|fast|fast|quick|(very|really|real|super|nice and) (fast|quick|quickly)|rapidly|swiftly|speedily|briskly)", out: 0.8}
      - {in: "([at |on |with ][a ](full|top|high|max|maximum|fast|quick|brisk) (speed|speed|pace)|as (fast|quick|quickly) as (you can|possible)|in a (hurry|rush|flash)|on the double|double time|asap|ASAP|pronto|at speed|flat out|full throttle|urgently|at (80%|80 percent|eighty percent|0.8) speed|(at )speed 0.8|quick as you can|with haste|quikly|quicky|qucikly|quickley|fsat|faast|double quick|like the wind|lickety split|at full (tilt|pelt|blast))", out: 0.8}
      - {in: "[at |at ][a |your |the ](normal|normal|regular|usual|standard|default) (speed|speed|pace)", out: 0.4}
  pace:
    values:
      - {in: "((go|drive|move|take it|keep it|do it|make it) (slow|slowly|easy|gentle|gently|nice and slow|carefully)|take your time|no (rush|hurry)|there's no (rush|hurry)|don't (rush|hurry|go fast|speed)|be (careful|gentle|slow)|easy does it|easy now|slow down|not (too |so |)fast|keep (the|your) speed (low|down)|slow|slowly|careful)", out: 0.2}
      - {in: "((go|drive|keep it|do it|stay) at|use|keep to|make it|set [the ]speed to|only) (half|medium|moderate|a moderate|a medium)( speed| speed| pace)", out: 0.5}
      - {in: "(hurry|hurry up|hurry|(be|make it) (quick|fast|snappy|speedy)[ about it]|(go|drive|move|do it) (fast|quickly)|step on it|floor it|chop chop|hustle|get a move on|it's urgent|(we're|i'm) in a (hurry|rush)|don't (dawdle|be slow)|no time to (lose|waste)|quick|quickly|fast|speed it up|put your foot down|full speed ahead|pedal to the metal|go go go|gun it|punch it|move it|look lively|make haste|double time it|as fast as you can|the (faster|sooner|quicker) the better)", out: 0.8}
      - {in: "(normal|regular|usual) (speed|pace)[ is fine]", out: 0.4}
  go_at:
    values:
      - {in: "(crawl|creep|inch|ease|amble|stroll|tiptoe|edge|plod|saunter|mosey)[ your way]", out: 0.2}
      - {in: "(hurry|hurry|rush|rush|race|dash|sprint|speed|zoom|zip|hustle|bolt|fly|dart|hasten|hurry up and (go|get)|(book|hightail|leg|gun|floor|hoof) it|scoot quickly|blast|whiz|scurry|haul ass)", out: 0.8}
  words: {wildcard: true}
  saying:
    sentences:
      - "(hello|hi|goodbye|welcome|sorry|good (morning|night|job)|happy birthday|thank you|thanks)[ there| everyone| world| team]"
      # With these, the tokenizer has every printable ASCII character.
      - '(that costs $5 \(tax included\)|write to help@example.com|2 + 2 * 3 is 8|ready\; steady|about ~20 boxes|2^3 is \< 9|press \[enter\] or `esc`|open c:\\logs \| more)'
      - "(ready|done|waiting|finished|arrived|yes|no|ok|please|help|all clear|excuse me|see you later|how are you|on my way|one moment)"
      - "(the (delivery|truck|floor|aisle|shift|order)|lunch|my battery|bay {1..55}) is (ready|here|over|wet|low|full|blocked|on the way)"
      - "(stop|halt|wait|don't move|watch out|please stand back|go to bay {1..55}|heading to bay {1..55}|battery low|i need to charge|caution, robot moving)"
