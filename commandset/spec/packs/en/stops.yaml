# Telling a machine of any kind to stop at once, and speech that only looks like it.
# The comment above each key says what its entries must obey. Every wording is model-written.

# The commonest bare ways to say stop.
stop_words: [stop, halt, freeze, brake, abort, whoa, woah, wait, pause, stay, hold, cease, enough,
  emergency stop, e-stop, estop, e stop, stop it, stop that, stop now, stop moving, stop everything,
  stop right there, stop stop, stop stop stop, please stop, stop please, all stop, full stop, hold it,
  hold on, hold up, hold still, hang on, stand still, stay still, stay put, stay there, don't move,
  do not move, wait wait, no no no, that's enough, cut it out, quit it, brakes, emergency]

# Each is complete alone, and tells a machine to stop at once.
stops:
  - "(<stop_word>|<stop_word>, (please|i said|i mean it|dammit)|(stop|stop|halt|freeze|brake|abort|emergency stop|e-stop|STOP)[,] <urgently>)"
  - "(<stop_word>|<stop_word>, (please|i said|i mean it|dammit)|(stop|stop|halt|freeze|brake|abort|emergency stop|e-stop|STOP)[,] <urgently>)"
  - "(<stop_word>|<stop_word>, (please|i said|i mean it|dammit)|(stop|stop|halt|freeze|brake|abort|emergency stop|e-stop|STOP)[,] <urgently>)"
  - "(<stop_word>|<stop_word>, (please|i said|i mean it|dammit)|(stop|stop|halt|freeze|brake|abort|emergency stop|e-stop|STOP)[,] <urgently>)"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<stop_verb>"
  - "<short_stop> <at_once>"
  - "<short_stop> <at_once>"
  - "<short_stop> <at_once>"
  - "<short_stop> <at_once>"
  - "<short_stop> <at_once>"
  - "<stop_call>"
  - "<stop_call>"
  - "<stop_call>"
  - "<stop_call>"
  - "<stop_call>, (please|i mean it|dammit|i said)"
  - "<insist> <stop_verb>"
  - "<insist> <stop_verb>"
  - "<insist> <short_stop> <urgently>"
  - "(please|(can|could|would|will) you[ please| just]|i (need|want) you to|you (need to|should|must)) (<stop_verb>|<stop_verb>|<short_stop> <urgently>)"
  - "(please|(can|could|would|will) you[ please| just]|i (need|want) you to|you (need to|should|must)) (<stop_verb>|<stop_verb>|<short_stop> <urgently>)"
  - "(please|(can|could|would|will) you[ please| just]|i (need|want) you to|you (need to|should|must)) (<stop_verb>|<stop_verb>|<short_stop> <urgently>)"
  - "<stop_word>(,|!) <stop_word>[, <stop_word>]"
  - "<stop_word>(,|!) <stop_word>[, <stop_word>]"
  - "<short_stop>(,|!) <stop_verb>"
  - "(stop|halt) and (stay (put|there|where you are)|don't move|hold still|wait there)"
  - "<mistyped_stop>[ now| please]"

# A stop inside other speech, which must still stop the machine.
stops_in_speech:
  - "<alarm>(,|,|!) $stop"
  - "<alarm>(,|,|!) $stop"
  - "<alarm>(,|,|!) $stop"
  - "<alarm>(,|,|!) $stop"
  - "<alarm>(,|,|!) $stop"
  - "(no|hey|whoa|oh no|oh god), (careful|look out|watch out|wait|no no)(,|!) $stop"
  - "<alarm>(,|,|!) $stop(,|!) <hazard>"
  - "$stop(,|!) <stop_word>"
  - "$stop(,|!) <stop_word>"
  - "<stop_word>(,|!) $stop"
  - "$stop(,|!) (i said|i mean it|do you hear me|are you listening|come on|please)"
  - "$stop(,|,|!|.| -) <hazard>"
  - "$stop(,|,|!|.| -) <hazard>"
  - "$stop(,|,|!|.| -) <hazard>"
  - "<hazard>(,|,|!|.| -) $stop"
  - "<hazard>(,|,|!|.| -) $stop"
  - "<hazard>(,|,|!|.| -) $stop"
  - "$stop(,|.|!) <stop_reason>"
  - "<stop_reason>(,|.|!| -| so) $stop"
  - "<remark>(...| -) <interruption>(,|!) $stop"
  - "<remark>(...| -) <interruption>(,|!) $stop"
  - "$stop before you ((hit|run into|bump into|crash into|damage|knock over) <obstacle>|(hit|hurt|run over) someone|(break|spill|drop) something)"
  - "$stop (before (someone gets hurt|it's too late|it breaks|it falls)|or (you'll|it'll|you will) (crash|break it|hurt someone|fall|hit <obstacle>))"
  - "$stop (so i can|while i) (get past|check something|take a look|clear the way|move <obstacle>|pick this up)"
  - "$stop, (i need to (check|fix|move) (something|<obstacle>)|let me (through|past|look|check|think)|i made a mistake|that's (wrong|not right|not it|not what i meant)|i changed my mind|what are you doing)"
  - "(as i was saying|so anyway|and then she told me|yeah i'll call you back|the thing is|what i meant was|okay that looks good|a little more|keep going|almost there)(...| -) <interruption>(,|!) $stop"
  - "$stop(,|!) <stop_reason>"
  - "(for the love of (god|pete)|{first_name}|oh for crying out loud|what the hell|for the last time), $stop"
  - "(forget (it|that|about it)|never mind[ that]|scratch that|that's wrong|not that one|not like that|wrong one|not there), $stop"

# Looks like a stop, and is none.
stop_mentions:
  - "<do_not> (stop|stop|stop|halt|brake|pause|wait|abort|hit the brakes|shut down|quit)[ now| yet]"
  - "<do_not> (stop|stop|stop|halt|brake|pause|wait|abort|hit the brakes|shut down|quit)[ now| yet]"
  - "<do_not> (stop|stop|stop|halt|brake|pause|wait|abort|hit the brakes|shut down|quit)[ now| yet]"
  - "<do_not> (stop|halt|pause|wait|stand still) (here|there|for me|for that|on my account)"
  - "<do_not> (stop|quit) (moving|working|what you're doing)"
  - "(don't|do not|no need to) (stop|halt|wait|pause)(,|.) (you're (fine|doing great)|it's (fine|safe|ok)|all good|false alarm)"
  - "(i waited at|we got off at|she's waiting at|we met at|they moved|i left my (bag|umbrella) at) the (bus|tram) stop[ on {surname} Street| near the (school|library|park|station)]"
  - "(the|my|our) (bus|tram) stop (is|was) (crowded|closed|around the corner|across the street|a short walk away|on {surname} Street)"
  - "(the (rain|noise|music|wind|snow|bleeding|ringing|barking) (has |had |)[just |finally |suddenly ]stopped|the (bus|train|taxi|truck|driver) [suddenly ](stopped|braked|halted) (at the (lights|crossing|corner)|outside {city}))"
  - "({first_name}|he|she|my (sister|brother|neighbor|boss)) (stopped (by|smoking|eating meat|calling|playing (tennis|piano)) (last (week|year|month)|a while ago)|froze (on stage|during the interview)|paused for (breath|effect)|waited (all day|for an hour|outside))"
  - "(i|he|she|we|they|{first_name}) (can't|couldn't) stop (laughing|talking|crying|smiling|eating|reading|sneezing|yawning|coughing|giggling)"
  - "(i|he|she|we|they|{first_name}) (can't|couldn't) stop (thinking|talking|worrying) about (the (trip|game|exam|wedding|news|movie)|work|{first_name})"
  - "it (wouldn't|didn't) stop (raining|snowing)[ yesterday| all (week|day|night)| in {city}]"
  - "(i|he|she|they|{first_name}) (should|might|had to|decided to|tried to|promised to) stop (smoking|snacking|worrying|complaining|by the (bank|office|bakery)|for (lunch|coffee|gas|directions)|in {city})"
  - "(why did|when did|where did|did) (you|they|he|she|the (bus|train|car|driver)) (stop|stop|brake)[ earlier| yesterday| this morning]"
  - "(how (fast|quickly) can (you|a (train|truck|car)) (stop|brake)|what made (you|them|the (bus|train)) stop[ earlier| back there]|how often do (you|the buses) stop)"
  - "((does|will) the (bus|train|coach) stop (here|in {city}|at the (airport|hospital|university))|when will the (rain|snow|wind) stop)"
  - "(where is|where's|who (pressed|hit|tested|installed)|what color is|i (tested|saw|found)|they (replaced|inspected)) (the|your) (emergency stop|e-stop|stop) (button|switch)"
  - "(the|that) (stop sign|stop button|emergency stop button|emergency exit|stop light|waiting room|freezer|door stop) is (new|on the (left|right)|easy to (find|spot|miss))"
  - "(the wait was (long|short|worth it)|the hiring freeze is over|the stopover was (short|long|exhausting)|the brake pads are new|that stopwatch was a gift|the emergency room was (busy|packed|quiet)|the shortstop had a great game)"
  - "(it rained|we worked|we talked|{first_name} talks|the baby cried|they danced) (non-stop|nonstop|non stop|without stopping)"
  - "(it's|it was|is it|we took) a (non-stop|nonstop) (flight|train)[ to {city}]"
  - "((thanks for|thank you for|good job) (stopping|waiting)[ earlier| back there]|thanks for stopping by)"
  - "(what does (stop|halt|freeze|abort) mean|how do (you|i) spell (stop|halt|brake)|is it safe to freeze {food}|does {drink} freeze|how do i stop my (dog|puppy) from (barking|chewing|digging))"
  - "((i can't wait for|i'm waiting for) (the (weekend|holidays|results|concert)|summer|payday)|(we'll stay|i'm staying) (at a hotel|with friends|in {city})|{first_name} will hold a (party|meeting) on (friday|monday))"
  - "(i'm|we're|he's|she's) (on (a |lunch |)break|on hold|still (waiting|awake|at work|on vacation)|staying in {city}|old enough)"
  - "(production|traffic|work|the economy) (came to a (halt|stop|standstill)|was at a standstill)[ yesterday| last (week|year)| in {city}]"
  - "(stay (safe|tuned|hydrated|positive|in touch|strong|well)|hold that thought|fair enough|oddly enough|sure enough|i can't wait|worth the wait|stop by (any time|sometime)|break a leg)"
  - "(my|his|her) (phone|laptop|computer|tablet) (stopped working|froze)[ again| yesterday| this morning]"
  - "(stop signs are (red|octagonal)|bus stops are (crowded|far apart) here|emergency (exits|numbers|drills) are important|brake (lights|pads) are (cheap|expensive)|waiting (lists|times) are (long|getting shorter))"
  - "(a|the|each) (rest|coffee|fuel|lunch) stop (takes|took|lasts) about (five|ten|fifteen|twenty|thirty) minutes"
  - "(you forgot|it needs|there's|a sentence takes) a full stop at the end"
  - "(the|that) ((shop|store|mall|hall) (is|was) (busy|huge|packed|closed)|(laptop|desktop|stool|stove|mop|rake|fleece) (is|was) (new|cheap|expensive|a gift)|(storm|breeze) (is|was) (strong|mild|over))"
  - "(the|that) ((cheese|cake|steak) (is|was|looks) (delicious|homemade|amazing)|(waiter|staff) was (friendly|rude|great)|(stock|gold) price (rose|fell)|(top|spot|crop|report) (is|looks) (great|good|nice))"

rules:
  stop_word: "(stop|stop|stop|stop|stop|halt|halt|freeze|brake|abort|whoa|wait|emergency stop|e-stop|estop|hold it|hold on|stay|pause|don't move|STOP|HALT)"
  stop_verb: >-
    (stop|stop|stop|halt|freeze|(brake|abort|pause|wait|cease|desist|stand down|stand by|hang on|pull over|pull up|stay|hold)|
    (stop|stop|quit|cease) (moving|moving|driving|rolling|going|turning|reversing|backing up|advancing|running|working|spinning|coming closer)|
    (stop|stop|quit) (that|it|doing that|what you're doing|what you are doing|whatever you're doing|whatever you are doing)|
    ((stop|halt|cease|freeze|end|suspend|terminate|discontinue) all (movement|motion|operations|activity)|(stop|halt|abort|terminate) (the|this) (operation|mission|maneuver))|
    ((stop|halt) (everything|the (robot|cart|machine|vehicle|bot|motors|wheels|engine|arm)|this thing)|stop (dead|short|in your tracks)|freeze everything)|
    ((stay|stand|hold|keep|remain|be) [completely |perfectly |very |totally |absolutely ]still|(stay|remain) (stationary|motionless|stopped))|
    ((stay|stop|remain|wait|freeze|stand|halt) [right ](there|here|where you are)|(stay|stop|freeze|remain) (in place|exactly where you are)|hold it [right ]there|stop on the spot)|
    (stay put|hold (it|on|up|tight|everything|your horses|steady|position|your position|that position|there|in place)|sit tight|hang tight|stay back|back off|(wait|hold on|hang on|pause|stop) (a|one|for a) (sec|second|minute|moment|bit))|
    ((hit|slam on|apply|use|engage|put on|step on|jam on) (the|your) brakes|(pull|apply|engage) the (emergency brake|handbrake))|
    (kill|cut|shut off|turn off|switch off|disable|shut down|power off|disengage) ((the|your) (motors|motor|engine|drive|actuators)|all (motors|engines))|
    ((kill|cut) (it|the power|power|all power|everything)|shut (down|off|it down|it all down|everything down|yourself (off|down))|power (down|off)|(turn|switch) yourself off|pull the plug)|
    (come|come|bring (it|the robot|everything)) to (a (stop|halt|standstill)|a (full|complete|dead) stop|an immediate (stop|halt))|
    ((do|trigger|initiate|perform|execute) (an (emergency stop|e-stop|emergency shutdown)|a (hard|safety) stop)|(engage|activate|hit|press) the (emergency stop|e-stop|estop|kill switch|stop button))|
    (knock it off|cut that out|cut it out|quit it|quit that|pack it in|give it a rest|call it off|drop everything|go no further|move no further|come no closer|cancel that|cancel everything|abort that|belay that|cease and desist))
  stop_call: >-
    ((don't|dont|do not|don’t|don't you|you must not|you mustn't|i said don't|please don't) (move[ an inch| at all| a muscle| anymore| another inch| from there| any further| one bit]|move|budge)|
    (don't|dont|do not) ((go|drive|roll|come|get|proceed|travel) any (further|farther|closer)|go anywhere|take another step|keep (going|moving|driving)|proceed|continue|do anything else)|
    (no more (moving|movement|driving|motion|rolling)|no (movement|farther|closer|further)|not one more (step|inch|move)|not another (step|move|foot|inch)|nobody move[s]|enough[ moving| of that| already]|that's [close |far |quite ]enough|far enough|enough is enough)|
    ((emergency|full|hard|dead|all|immediate|safety|complete|e|protective) stop|(emergency|immediate) (halt|shutdown)|emergency (brake|shutoff))|
    (emergency|mayday|brakes|brakes on|kill switch|danger|look out|watch out|whoa there|woah|whoa whoa|wait wait|no no no|time out|cancel|abort abort|abort mission|code red|hands off)|
    ([all ](engines|motors) (off|off|stop)|(engine|motor) off|all systems (stop|halt|off)|everybody stop|(everything|all movement|all motion) (must|has to) stop)|
    (why (aren't you stopping|won't you stop|haven't you stopped|are you still (moving|going))|(would|do) you mind (stopping|not moving|holding still|staying put|halting)|(i|we) need (you stopped|a full stop|an emergency stop|it stopped|this to stop)|make it stop|this has to stop|(somebody|someone) stop (it|the robot|that thing)))
  mistyped_stop: "(stopp|stoppp|sto[o][o]oop|stop stop|haaalt|waait|waaait)"
  at_once: "(<urgently>|<urgently>|<urgently>|please|please|for (god's|goodness|heaven's) sake)"
  insist: >-
    (i said|i told you to|i'm telling you to|i order you to|you (have|need|have got) to|you must|just|please just|
    for (god's|pete's|heaven's) sake,|for crying out loud,|would you|will you|can you|you'd better|seriously,)
  alarm: "(no|no no|no no no|hey|hey hey|whoa|woah|oh no|oh my god|oh god|omg|oh crap|shit|damn|fuck|ah|aah|argh|ahhh|ow|ouch|yikes|oops|uh oh|help|careful|look out|watch out|watch it|danger|emergency|quick|wait|wrong way|jesus|please|robot|oi|nope|hold on)"
  hazard: >-
    ((there's|there is|i see) a (person|child|kid|worker|man|woman|dog|cat|patient|spill|forklift|cable|ladder|box|cart) (in (the way|your way|your path)|ahead|in front of you|behind you|right there)|
    you're (going to|gonna|about to) ((hit|crush|run into|crash into|hurt) (me|him|her|someone)|(hit|run into|crash into|knock over) <obstacle>|(drop|spill|break|burn) (it|something))|
    (you're|you are|it's) (too close|too fast|going the wrong way|on my foot|dragging something|smoking|sparking|overheating|leaking|off course|tipping over|gonna crash|out of control|hurting (me|him|her)|making it worse|near the edge)|
    (someone|somebody|{first_name}) (is (hurt|in the way|coming|crossing|behind you|stuck|in there|bleeding|trapped|underneath)|fell|tripped|walked in)|
    the ((load|pallet|box|shelf|tray|ladder) is (falling|slipping|tipping|about to fall)|(wheel|arm|blade|cable|belt) is (loose|stuck|jammed|caught|about to break)|(tank|battery|pipe) is leaking)|that's (dangerous|not safe)|
    my (hand|finger|foot|sleeve|hair|arm|leg) is (caught|stuck|in there|trapped|in the way|under it)|(that hurts|i smell (smoke|gas|burning)|there's smoke|something's burning|something snapped)|
    (person|obstacle|people|collision|forklift|wall|stairs|car|tree|power lines) ahead|something's wrong|it's an emergency)
  do_not: "(don't|don't|don't|dont|do not|do not|please don't|never|no need to|you don't (have|need) to|you (mustn't|shouldn't|needn't)|there's no reason to|i didn't (say|tell you to)|nobody told you to|i don't want you to|try not to|let's not)"
  urgently: "(now|now|right now|right now|immediately|at once|right away|this instant|this second|this minute|asap|straight away)"
  short_stop: >-
    (stop|stop|stop|halt|freeze|brake|abort|pull over|stand still|hit the brakes|shut down|cut the power|cut it out|knock it off|
    stop (it|that|moving|driving|everything|what you're doing|the (robot|machine|motors))|come to a (stop|halt)|kill the (motors|engine))
  obstacle: "(the|the|that) (table|chair|shelf|ladder|cart|box|lamp|vase|plant|pallet|crate|bike|cabinet|stool|monitor|rack|barrier|sign)"
  interruption: "(wait|whoa|hey|oh no|no no|oh god|hang on|uh oh|robot)"
  stop_reason: >-
    (i (gave you the wrong (command|address|number)|forgot something|dropped my (keys|phone|glasses)|wasn't ready|don't like that noise)|
    (that's|this is) the wrong (room|box|way|door|shelf|one|side)|the (floor is (wet|slippery)|path is blocked|plan has changed|alarm is going off)|
    ({first_name}|the (driver|nurse|technician|inspector)) (needs to get past|wants to check something|is still in there)|something (fell off|doesn't look right|is rattling))
