# The closed word classes of English, and what speech recognition confuses. Plain data, with no templates.
# The comment above each key says what its entries must obey. Every entry is model-written.

# Say nothing about which tool is meant.
function_words: [a, an, the, this, that, these, those, my, your, our, his, her, its, their, ur, some, any,
  each, every, either, both, another, such, i, me, you, u, ya, we, us, he, him, she, it, they, them, myself,
  yourself, itself, ourselves, mine, yours, ours, someone, somebody, something, anyone, anybody, anything,
  i'm, i'd, i'll, i've, you're, you'd, you'll, you've, we're, we'd, we'll, we've, it's, it'd, it'll, that's,
  that'd, there's, here's, he's, she's, they're, they've, let's, lets, let, im, am, is, are, was, were, be,
  been, being, do, does, did, have, has, had, having, can, could, will, would, shall, should, may, might,
  must, ought, need, needs, want, wants, wanna, gonna, gotta, like, able, of, to, in, at, for, from, with, by,
  about, into, onto, as, than, via, per, toward, towards, upon, within, during, until, till, since, and, or,
  but, so, if, then, because, while, whether, though, although, also, too, just, really, very, quite, rather,
  maybe, perhaps, possibly, actually, even, only, please, pls, plz, kindly, thanks, thank, thx, cheers, sorry,
  ok, okay, alright, hey, hi, hello, oh, um, uh, er, well, yeah, "yes", what, what's, whats, which, who,
  who's, whom, whose, where, where's, when, when's, why, how, how's, much, many, now, currently, immediately,
  soon, already, yet, ever, here, there, robot, s, t, d, m, ll, re, ve]

# Belong to a verb, and can change which tool is meant.
particles: ["on", "off", up, down, out, in, back, away, over, around, round, through, along, across, apart,
  aside, together, forward, ahead]

# May be dropped.
articles: [the, a, an]

# May replace an article with no change of meaning.
determiners: [the, the, my, our, that, this]

# Open a phrase that can move to the front of the sentence.
fronted_prepositions: [in, inside, outside, from]

# Open a phrase.
prepositions: [in, at, to, "on", for, from, with, by, near, into, onto, inside, outside, under, behind,
  beside, toward, towards, during, after, before, until, within, using]

# Turn a sentence into its opposite.
negators: [not, "no", never, don't, dont, "don’t", doesn't, doesnt, didn't, didnt, won't, wont, wouldn't,
  can't, cant, cannot, couldn't, shouldn't, mustn't, needn't, isn't, isnt, aren't, wasn't, weren't, haven't,
  hasn't, hadn't, ain't, nobody, nothing, none, nowhere, neither, nor, without]

# Put a command off to another day, so they are never added to one that is to be done now.
other_days: [tomorrow, tonight, later, next, overnight, yesterday, ago, last, monday, tuesday, wednesday,
  thursday, friday, saturday, sunday, weekend, week, month, year]

# Every word that is part of a number or an ordinal.
number_words: [zero, nought, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve,
  thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty,
  seventy, eighty, ninety, hundred, thousand, million, billion, dozen, half, quarter, quarters, thirds, point,
  minus, negative, once, twice, couple, first, second, third, fourth, fifth, sixth, seventh, eighth, ninth,
  tenth, eleventh, twelfth, thirteenth, fourteenth, fifteenth, sixteenth, seventeenth, eighteenth, nineteenth,
  twentieth, thirtieth, fortieth, fiftieth, sixtieth, seventieth, eightieth, ninetieth, hundredth, thousandth]

# Stand before the verb of an imperative, and can be removed to find it.
leading: [please, pls, plz, kindly, just, now, then, and, also, ok, okay, alright, so, hey, robot, can you,
  could you, would you, will you, can u, can we, could we, i want you to, i need you to, we need you to,
  we want you to, i'd like you to, i would like you to, need you to, i want to, i need to, i'd like to,
  i would like to, i wanna, we need to, you need to, you should, you must, you can, you have to, you may,
  go ahead and, let's, lets, let us, time to, it's time to, try to, be sure to, make sure to, make sure you,
  why don't you, how about you, do you think you could, are you able to, would you be able to,
  is it possible to, maybe, possibly]

# Inflectional suffixes, removed for a rough stem.
endings: [ings, iest, ing, ies, ied, ier, ers, est, ily, es, ed, er, ly, "'s", s, e, "y"]

# Speech recognition writes one for another.
homophones:
  - [to, too, two]
  - [for, four, fore]
  - [one, won]
  - [eight, ate]
  - [right, write, rite]
  - [a lot, alot]
  - [there, their, they're]
  - [your, you're]
  - [its, it's]
  - [here, hear]
  - [by, buy, bye]
  - ["no", know]
  - [new, knew]
  - [wait, weight]
  - [way, weigh]
  - [brake, break]
  - [meter, metre, meet her]
  - [aisle, isle, i'll]
  - [our, hour, are]
  - [see, sea]
  - [be, bee]
  - [would, wood]
  - [which, witch]
  - [where, wear, ware]
  - [weather, whether]
  - [whole, hole]
  - [piece, peace]
  - [plain, plane]
  - [pause, paws]
  - [pour, poor, pore]
  - [flour, flower]
  - [floor, flaw]
  - [stairs, stares]
  - [steel, steal]
  - [read, red]
  - [road, rode]
  - [route, root]
  - [role, roll]
  - [row, roe]
  - [sail, sale]
  - [cell, sell]
  - [send, scent]
  - [sent, cent]
  - [site, sight]
  - [scene, seen]
  - [some, sum]
  - [son, sun]
  - [sweet, suite]
  - [tail, tale]
  - [tea, tee]
  - [through, threw]
  - [tide, tied]
  - [time, thyme]
  - [tow, toe]
  - [waste, waist]
  - [week, weak]
  - [mail, male]
  - [main, mane]
  - [made, maid]
  - [meet, meat]
  - [night, knight]
  - [not, knot]
  - [pair, pear]
  - [pain, pane]
  - [passed, past]
  - [pick, pic]
  - [raise, rays]
  - [rain, reign]
  - [real, reel]
  - [ring, wring]
  - [rows, rose]
  - [seam, seem]
  - [so, sew, sow]
  - [base, bass]
  - [berry, bury]
  - [blue, blew]
  - [board, bored]
  - [ceiling, sealing]
  - [check, cheque, czech]
  - [close, clothes]
  - [cord, chord]
  - [course, coarse]
  - [dear, deer]
  - [die, dye]
  - [dock, doc]
  - [fair, fare]
  - [feet, feat]
  - [find, fined]
  - [flew, flu]
  - [great, grate]
  - [guest, guessed]
  - [hall, haul]
  - [heal, heel]
  - [heard, herd]
  - [high, hi]
  - [higher, hire]
  - [in, inn]
  - [lead, led]
  - [lessen, lesson]
  - [load, lode]
  - [loan, lone]
  - [mode, mowed]
  - [morning, mourning]
  - [need, knead]
  - [oh, owe]
  - [or, oar]
  - [pallet, palette, palate]
  - [patients, patience]
  - [peak, peek]
  - [pole, poll]
  - [pull, pool]
  - [rap, wrap]
  - [side, sighed]
  - [stake, steak]
  - [stationary, stationery]
  - [than, then]
  - [of, "off"]
  - [accept, except]
  - [affect, effect]
  - [lose, loose]
  - [quiet, quite]
  - [want, won't]
  - [were, we're]
  - [whose, who's]
  - [and, an, end]
  - [all right, alright]
  - [ok, okay]
  - [into, in to]
  - [onto, on to]
  - [maybe, may be]
  - [anyone, any one]
  - [everyday, every day]
  - [set up, setup]
  - [shut down, shutdown]
  - [pick up, pickup]
  - [back up, backup]
  - [take off, takeoff]
  - [light, lite]
  - [lights, light's]
  - [lamp, lamb]
  - [heat, eat]
  - [dim, dime]
  - [vial, vile]
  - [tray, trey]
  - [crate, create]
  - [shelf, self]
  - [bin, been]
  - [desk, disk]
  - [drawer, draw]
  - [ward, word]
  - [play, pray]
  - [volume, value]
  - [zone, own]
  - [lock, log]
  - [cart, card]
  - [cup, cop]
  - [tell, till]
  - [show, shoe]
  - [go to, goto]
  - [could you, could ya]
  - [let's, lets]
  - [please, pleas]
  - [allowed, aloud]
  - [air, heir]
  - [alter, altar]
  - [bare, bear]
  - [beat, beet]
  - [cereal, serial]
  - [chilly, chili]
  - [currant, current]
  - [days, daze]
  - [eye, i]
  - [hey, hay]
  - [idle, idol]
  - [least, leased]
  - [links, lynx]
  - [medal, metal]
  - [missed, mist]
  - [pedal, petal]
  - [plum, plumb]
  - [presents, presence]
  - [principal, principle]
  - [residents, residence]
  - [sink, sync]
  - [sole, soul]
  - [tacks, tax]
  - [warn, worn]
  - [while, wile]

# Letter sequences that speech recognition confuses inside a word.
sound_slips:
  - [ph, f]
  - [ck, k]
  - [ck, c]
  - [ee, ea]
  - [ee, ie]
  - [ie, ei]
  - [ai, ay]
  - [ai, a]
  - [ay, ey]
  - [oo, u]
  - [ou, ow]
  - [oa, o]
  - [ow, o]
  - [igh, i]
  - [ight, ite]
  - [tion, shun]
  - [sion, tion]
  - [ce, se]
  - [ci, si]
  - [ca, ka]
  - [co, ko]
  - [qu, kw]
  - [x, ks]
  - [wh, w]
  - [wr, r]
  - [kn, "n"]
  - [mb, m]
  - [th, f]
  - [th, d]
  - [ch, sh]
  - [tch, ch]
  - [dge, ge]
  - [ge, je]
  - [er, or]
  - [er, a]
  - [ar, er]
  - [ur, er]
  - [ir, er]
  - [le, el]
  - [al, le]
  - [ing, in]
  - [ed, t]
  - [ent, ant]
  - [ence, ance]
  - [able, ible]
  - [ll, l]
  - [ss, s]
  - [tt, t]
  - [tt, dd]
  - [pp, p]
  - [rr, r]
  - [nn, "n"]
  - [mm, m]
  - [ff, f]
  - [s, z]
  - ["y", ie]
  - [b, p]
  - [d, t]
  - [m, "n"]
  - [v, b]
  - [e, i]
  - [a, e]
  - [o, u]

# A command with a `first_person` word is only put in a request that has a `second_person` word.
first_person: [me, us, my, our]
second_person: [you, u, ya, please, kindly, pls, plz]

# A tool's description that has one of these words speaks about the command, and nobody would say it as one.
description_words: [user, speaker, caller, operator, robot, its, given, specified, something, someone, somewhere]

# Verbs that start a verbless command when a particle follows, as in "sound up". It takes no "could you".
noun_verbs: [back, sound, plug, light, heat, speed, water, vacuum, fan, alarm, music, pump, spray, camera]

# A row that matches ends in a question mark, if it gets an end mark.
question_pattern: '\b(can|could|would|will) you\b|^(what|how|who|where|why|is|are|does|did)\b'

# After one of these, the first word is a subject, as in "water is leaking".
finite_verbs: [is, are, was, were, has, needs, wants]

# A new row that matches one of these RE2 patterns is dropped. $start and $end are the edges of a value.
ungrammatical:
  - '\ba $start[aeio]'
  - '\ban $start([b-df-gj-np-tv-z]|h[aeiu])'
  - '\b(with|behind|after|to) (along|around)\W*($|,)'
  - '\b(at|check) [\w ]+ at\W*$'
  - '\b(carry|transport|haul|ferry|move|run) (\w+ ){0,2}$start[^$end]*$end (\w+ )?$start'
  - '\b(a|an|another|this) $start([\w-]+ )?[\w-]+[^su''\d]s$end'
  - '\b(these|those) $start([\w-]+ )?[\w-]*[^s\d]$end'
  - '\b(this|these) $start(a|an|the|some|my) '
  - '\bthat $start(please|hello|hi|hey|goodbye|bye|welcome|congratulations|good|happy|thanks?|sorry|oops|yes)\b'
  - '\bthat $start(caution|warning|attention|careful|excuse|well|see|remember|don''t|do|have|meet|call|come|mind)\b'
  - '\bthat $start(stand|stay|keep|take|wash|lock|feed|enjoy|be|get|go|time|back|gone|ready|done|finished)\b'
  - '\b(move|let|lift) (\w+ )?(lights|lamps|lighting|volume|sound|brightness|temperature) (up|down)\b'
  - '\b(drive|roll|walk|stroll) (\w+ )?to $start[^$end]*$end ?(m|metres|meters|ft|feet)\b'
  - '\b(brew|whip|fix|cook) up (me|us)\b'
