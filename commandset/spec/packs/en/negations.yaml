# Ways to say that a command is not to be done. Every wording is model-written.
# People refuse in far more ways than a list can hold, so most entries are put together from the rules below.
# None says "stop", "quit" or "cancel": to a robot that is under way, those ask for a stop.

negations:
  - "don't $command"
  - "don't $command"
  - "don't $command"
  - "don't $command"
  - "don't $command"
  - "don't $command"
  - "do not $command"
  - "do not $command"
  - "do not $command"
  - "dont $command"
  - "dont $command"
  - "don’t $command"
  - "please (don't|do not) $command"
  - "please (don't|do not) $command"
  - "never $command"
  - "never $command"
  - "(no|no no|actually|oh|sorry|on second thought)[,] (don't|do not) $command"
  - "(don't|do not) (ever|you|you dare|even|try to|go and) $command"
  - "(don't|do not) $command (yet|just yet|anymore|any more|today|right now|for now|after all|this time|until i say so|again)"
  - "[there's |there is ]no (need|reason) to $command"
  - "[there's |there is ]no (need|reason) to $command"
  - "you (must not|mustn't|shouldn't|should not|can't|cannot|may not|needn't|need not|ought not to|won't need to) $command"
  - "you (don't|do not|no longer) (need|have) to $command"
  - "(i|we) (don't|do not|no longer) (want|need) you to $command"
  - "(i|we) (don't|do not) (want|need) to $command"
  - "i (never (asked|told|wanted)|didn't (ask|tell|want)|did not (ask|tell)|wasn't asking|am not asking) you to $command"
  - "(no one|nobody) (asked|told|wants|needs) you to $command"
  - "who (asked|told) you to $command"
  - "(try not to|remember not to|be careful not to|take care not to|i told you not to|i asked you not to|i said not to|i'd prefer you not to|i need you to not|i want you not to) $command"
  - "(make sure|be sure) (not to|you don't|you never) $command"
  - "(let's not|better not|best not to|you'd best not|we shouldn't|we won't|maybe don't|just don't|whatever you do[,] don't|i said don't) $command"
  - "((i'd rather|i'd prefer|i would prefer it if) you (didn't|did not)|it's better if you don't) $command"
  - "(you're not|you aren't|you are not) (allowed|supposed|permitted|meant|cleared) to $command"
  - "(can|could|would|will) you [please ]not $command"
  - "(it's not (safe|necessary|time|ok|a good idea)|it's too (early|late|risky)|now is not the time|it would be a mistake|it's forbidden) to $command"
  - "(on no account|by no means|in no case|no way|at no point) should you $command"
  - "(don't bother|avoid|refrain from|forget about|never mind|hold off on|no point|there's no point in|don't even think about|don't worry about|skip) $ing $rest"
  - "$ing $rest (is not (allowed|needed|necessary)|isn't (needed|necessary)|is forbidden|would be a mistake|is a bad idea|can wait)"
  - "$command(,|...| -) (no|actually|no wait|on second thought)[,] (don't|never mind|forget it|don't bother)"
  - "i (was going to|was about to) (say|ask you to) $command but (never mind|forget it|i changed my mind|don't)"
  # A request with a negator in it. Beside the plain request, it shows that one small word decides.
  - "<request_to> not $command"
  - "<request_to> not $command"
  - "(i|we) ((want|need|expect|advise|urge|beg|would like|would prefer) you not|(warned|told|ordered|asked) you (not|never)) to $command"
  - "((it'd be (great|good|best|nice)|i'd (appreciate it|be glad|be happier)) if you (didn't|did not)|it's (fine|best|safer) if you (don't|do not)) $command"
  - "(would you mind|do you mind|how about|try|consider|i'd appreciate you|thanks for|thank you for) not $ing $rest"
  - "you('re| are)[ <surely>] not (going to|gonna|to|ready to|here to|authorized to|expected to|required to|meant to) $command"
  - "(you|you|you|we|the robot) (<cannot>|<cannot>|<surely> (can't|cannot|shouldn't|mustn't|must not|should not)) $command[ <for_now>]"
  - "(you|you|you|we|the robot) (<cannot>|<cannot>|<surely> (can't|cannot|shouldn't|mustn't|must not|should not)) $command[ <for_now>]"
  # The negator stands further from the command.
  - "<speaker> ([<surely> ](don't|do not) (want|need|expect) you to|(didn't|did not) <have_you> to|(can't|cannot|won't|will not) (let you|allow you to|permit you to)) $command[ <for_now>]"
  - "<speaker> ([<surely> ](don't|do not) (want|need|expect) you to|(didn't|did not) <have_you> to|(can't|cannot|won't|will not) (let you|allow you to|permit you to)) $command[ <for_now>]"
  - "({first_name}|the {role}|he|she) ((doesn't|does not|wouldn't) want you|didn't <have_you>|won't allow you) to $command"
  - "(i'm|we're|i am|we are)[ <surely>] not ((asking|telling|allowing|expecting) you to|letting you|ready for you to|saying (you should|to)) $command"
  - "(i'm|we're|i am|we are)[ <surely>] not ((happy|ok|okay|comfortable) with|keen on|happy about) you $ing $rest"
  - "<speaker> ((don't|do not) (want|need|like|approve of) you|(can't|won't) (have|risk) you|(don't|wouldn't) recommend) $ing $rest"
  - "((it's|it is)[ <surely>] not <fitting>|now is not a good (time|moment)|it's not your (job|turn)) to $command"
  - "(it isn't|it wouldn't be|it won't be|it doesn't seem) <fitting> [for you ]to $command"
  - "((there's|there is|i see) no (need|reason|cause) [for you ]|you have no (reason|permission|right) |(we have|there's) no time )to $command"
  - "(no|there's no|there is no|i see no) (point|use|sense) in $ing $rest"
  - "((never|in no event|on no condition) (are you to|should you|must you)|no way are you going to) $command"
  - "(neither of us|no one here|nobody here|not one of us|nobody at all) (wants|needs|asked|expects|told|would like) you to $command"
  # Other words stand between the negator and the command.
  - "(don't|do not) (go ahead and|rush to|attempt to|be tempted to|feel you have to|feel obliged to|take it upon yourself to|even try to|make the effort to|waste time trying to) $command"
  - "<speaker> (never (meant|intended) for you|never gave you permission|haven't (cleared|asked|authorized) you|have no (wish|desire) for you|didn't give you the go-ahead|can't afford for you) to $command"
  - "(don't (waste (time|your time|energy)|go|start|risk|even consider|trouble yourself with|get any ideas about)|<speaker> (have no (interest in|intention of)|never said anything about|don't see the point of)|it's not worth) $ing $rest"
  # The refusal comes after the command.
  - "$ing $rest (is not|isn't|won't be|wouldn't be|is no longer) (<fitting>|required|possible|an option)"
  - "$ing $rest (is[ <surely>]|would be) <unfitting>"
  - "$command(,|...|.| -) [no, |oh, |um, |sorry, |actually, |hmm, ]<taken_back>"
  - "$command(,|...|.| -) [no, |oh, |um, |sorry, |actually, |hmm, ]<taken_back>"
  - "((if you (were going|were about|plan|were planning) to|in case you wanted to) $command,|(i know you want to|you may be tempted to) $command, but) (don't|please don't|forget it)"
  - "(about|regarding) $ing $rest(,|:| -) (don't|never mind|forget it|i changed my mind|not (now|yet|today)|no need|don't bother)"
  # No negator is said.
  - "((it's|it is)[ <surely>]|it would be) <unfitting> to $command"
  - "(you're|you are|you've been) ([strictly ]forbidden to $verb|(banned|barred|prohibited|excused) from $ing) $rest"
  - "<speaker> ((forbid|would hate for) you to $verb|refuse to let you $verb|(object to|disapprove of) you $ing|(advise against|decided against|vote against|would advise against) $ing) $rest"
  - "[please |just |you should |you must |try to |let's ](avoid|refrain from|abstain from|steer clear of|hold back from|give up on|forget about|postpone|put off|drop the idea of|rule out) $ing $rest"
  - "(the last thing (i want is for you to|you should do is)|you'd be (mad|a fool|wrong) to|think twice before you|how dare you|why on earth would you|as if i'd let you) $command"

rules:
  speaker: "(i|i|i|we)"
  surely: "(really|really|definitely|absolutely|certainly|simply|just|honestly)"
  cannot: "(can't|cant|cannot|will not|mustn't|must not|shouldn't|shouldnt|should not|shall not|may not|had better not|should never|must never)"
  have_you: "(want|ask|tell|authorize|instruct|mean for|intend for) you"
  request_to: >-
    ((can|could|would|will) you[ please| just| maybe| kindly]|(i|we) (need|want|would like) you to|i'd like you to|
    you (should|must|will|had better)|(please do|kindly do|let's|try to|be sure to|promise to|promise me you will)|
    (it's|it is) (important|best|vital|essential|safer) (that you|to)|i (ask|insist|suggest|request|demand|recommend) [that ]you|maybe you should)
  for_now: "(now|right now|today|this time|for now|at the moment|just yet)"
  fitting: "(safe|ok|okay|allowed|permitted|necessary|wise|smart|sensible|appropriate|acceptable|helpful|advisable|a good (idea|plan))"
  unfitting: >-
    (forbidden|prohibited|against the rules|unnecessary|unwise|unsafe|unacceptable|pointless|useless|dangerous|risky|wrong|stupid|silly|
    a (mistake|waste of time|bad (idea|plan|move)|terrible idea)|[far |much ]too (risky|dangerous))
  taken_back: >-
    (don't|don't do (it|that)|do not|no don't|never mind|nevermind|forget (it|that|i said that)|scratch that|disregard that|ignore (that|me|what i said)|
    i take that back|i changed my mind|just kidding|not really|not (now|yet|today)|better not|maybe not|
    no need|not necessary|nah|leave it|that was a mistake|i didn't mean that)
