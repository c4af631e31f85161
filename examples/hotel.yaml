# A hotel service robot. The sentences are model-written; widening supplies the rest of what guests say.
name: hotel-robot
description: Commands for a robot that runs errands in a hotel.
language: en
widen: true
sequences: {steps: [2, 3]}

rules:
  go: (go|head|drive|come|move|get|make your way) [over |up |down |back ]to
  room: (room|room|room|room number|guest room|suite) {room}
  a_room: (<room>|<room>|<room>|{room})
  bring: (bring|take|deliver|send|carry|get|run)
  item: "[the |a |an |some |this |these ]{item}"
  people: (everyone|everybody|the guests|them|people|the staff)
  dock: (dock|charger|charging dock|charging station|base)
  battery: (battery|charge|power|juice)

lists:
  room: {range: [1, 120], words: true, spellings: [{"-": " "}, {"-": " ", "hundred ": "hundred and "}]}
  place:
    values:
      - {in: (lobby|lobby|reception|front desk|reception desk), out: lobby}
      - {in: kitchen, out: kitchen}
      - {in: "laundry[ room]", out: laundry}
      - {in: (gym|gym|fitness room|fitness center), out: gym}
      - {in: "[swimming ]pool[ area]", out: pool}
      - {in: "[hotel ]bar", out: bar}
  item: [towels, fresh towels, pillow, extra blanket, toothbrush, bottle of water, ice, club sandwich, coffee,
    phone charger, iron, hair dryer, breakfast tray, clean sheets, toilet paper, parcel, key card, slippers]
  message:
    wildcard: true
    values: [breakfast is ready, the pool closes at nine, welcome to the hotel, the bar is open, good morning,
      please keep the corridor clear, the taxi is waiting in front of the lobby, checkout is at 11, stop by the desk,
      the lift is out of order, happy birthday, thank you for staying with us, dinner starts in ten minutes]

tools:
  go_to_room:
    description: Drive to a guest room.
    args: {room: {type: integer, minimum: 1, maximum: 120}}
    sentences:
      - <go> <a_room>
      - (you're needed|they want you|we need you|meet me|wait for me) (in|at|outside) <room>
      - <room>[ next| please| is next]
      - (next stop[ is]|destination[ is]|off to|over to) <room>
    rows: 1500
  go_to_place:
    description: Drive to a shared place.
    args: {place: {enum: [lobby, kitchen, laundry, gym, pool, bar]}}
    sentences:
      - <go> [the ]{place}
      - (return|report) to the {place}
      - (you're needed|they want you|we need you|meet me|wait for me) (in|at|by) [the ]{place}
      - "[to the |back to the |off to the ]{place}[ next| please]"
    rows: {at_most: 1500}
  deliver:
    description: Carry something to a guest room.
    args: {item: string, room: {type: integer, minimum: 1, maximum: 120}}
    sentences:
      - <bring> <item> [up |over |down ]to [the guest in ]<a_room>
      - <bring> <a_room> <item>
      - (drop off|leave|drop) <item> (at|in|outside) <a_room>
      - "[the guest in |the family in |the lady in |the man in ]<a_room> (needs|wants|asked for|ordered|would like|is out of|is waiting for) <item>"
      - <item> (to|for) <a_room>
      - <item> (goes|go|needs to go|should go) [up ]to <a_room>
      - (i need|we need|can i get|could we have|i'd like) <item> (in|for|to|sent to|brought up to) <a_room>
      - (i'm in|we're in|this is) <a_room>[,] (i need|we need|can i get|bring me|send up|we'd like) <item>
    rows: 4000
  announce:
    description: Say something aloud.
    args: {message: string}
    sentences:
      - (announce|say|broadcast|call out|make an announcement) [that ]{message}
      - (tell <people>|let <people> know|remind <people>) [that ]{message}
      - "(announcement|say this|say out loud|announce this|say the following)(:|,|) {message}"
      - (say|announce|tell <people>) "{message}"
      - (say|announce) {message} (out loud|to everyone|over the speaker)
    rows: 3000
  follow:
    description: Follow the speaker.
    sentences:
      - (follow|come with|walk with|stay with|stay behind|keep up with|stick with|tag along with|come along with) (me|us)
      - (follow|follow along|come along|come this way|this way|follow my lead|i'll lead the way|stay close)
  charge:
    description: Go to the dock and charge.
    sentences:
      - "[go |go and ](charge|recharge|dock|plug in|charge up|top up)[ yourself| your battery]"
      - (<go>|return to|back to) (the|your) <dock>[ and charge]
      - (time to (charge|recharge)|you need to charge|plug yourself in|your battery is low[,] go charge)
  battery:
    description: Report the battery level.
    sentences:
      - (check|report|tell me|what's|what is|how's) (your|the) battery[ level| status| percentage| at]
      - how much <battery> (is left|do you have[ left]|have you got)
      - (battery[ level| status| check| percentage]|are you (charged|low on <battery>)|is your battery (low|full|ok))
      - (do you have enough <battery>|how long will your battery last|what percent are you at|do you need charging)
  stop:
    description: Stop moving at once.
    role: stop
    sentences: ["(stop|halt|freeze|wait|stand still)[ now| there]", "stop (moving|following me)", "don't move"]
  none:
    description: Do nothing.
    sentences:
      - (i'm in|we're staying in|i was in|who is in|where is|she went to|someone cleaned) (<room>|the {place})
      - (<room>|the {place}) (is|was) (lovely|clean|closed|busy|noisy|ready|empty|too cold)
      - (what time does|when does) the {place} (open|close)
      - (my phone|my laptop) (needs charging|battery is dead|is low on <battery>)
      - (clean|unlock|book|tidy|cancel) <room>
    rows: 1500
