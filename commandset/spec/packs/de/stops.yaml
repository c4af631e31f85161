# Telling a machine of any kind to stop at once in German, and speech that only looks like it.
# The comment above each key says what its entries must obey. Every wording is model-written.

# The commonest bare ways to say stop.
stop_words: [stopp, stop, halt, anhalten, stoppen, halt an, stehen bleiben, stehenbleiben, bleib stehen,
  stillgestanden, Notaus, Not-Aus, Nothalt, Notstopp, Abbruch, abbrechen, aufhören, hör auf, warte, warten,
  Moment, bremsen, brems, Schluss, genug, es reicht, nicht bewegen, keine Bewegung, nicht weiter, halt stopp,
  stopp stopp, sofort anhalten, bitte anhalten, nein nein nein, lass das, Pause]

# Each is complete alone, and tells a machine to stop at once.
stops:
  - "<stop_word>"
  - "<stop_word>"
  - "<stop_word>, (bitte|sofort|verdammt)"
  - "(stopp|stop|halt|anhalten|aufhören|stehen bleiben)[,] (sofort|jetzt|bitte|auf der Stelle)"
  - "(sofort|bitte|jetzt) (stopp|stoppen|anhalten)"
  - "<stop_order>"
  - "<stop_order>"
  - "<stop_order>"
  - "<stop_order>"
  - "<stop_order>"
  - "<stop_order>"
  - "[sofort |bitte |jetzt |bitte sofort |auf der Stelle ]<stop_infinitive>"
  - "[sofort |bitte |jetzt |bitte sofort |auf der Stelle ]<stop_infinitive>"
  - "[sofort |bitte |jetzt |bitte sofort |auf der Stelle ]<stop_infinitive>"
  - "[sofort |bitte |jetzt |bitte sofort |auf der Stelle ]<stop_infinitive>"
  - "<stop_call>"
  - "<stop_call>"
  - "<stop_call>"
  - "<stop_call>, (bitte|verdammt|hörst du)"
  - "((kannst du|könntest du|würdest du|können Sie) [bitte |sofort |bitte sofort |endlich ]|(du musst|du sollst|der Roboter soll) [sofort |jetzt |auf der Stelle ])<stop_infinitive>"
  - "((kannst du|könntest du|würdest du|können Sie) [bitte |sofort |bitte sofort |endlich ]|(du musst|du sollst|der Roboter soll) [sofort |jetzt |auf der Stelle ])<stop_infinitive>"
  - "((kannst du|könntest du|würdest du|können Sie) [bitte |sofort |bitte sofort |endlich ]|(du musst|du sollst|der Roboter soll) [sofort |jetzt |auf der Stelle ])<stop_infinitive>"
  - "<stop_word>(,|!) <stop_word>[, <stop_word>]"
  - "<stop_word>(,|!) <stop_word>[, <stop_word>]"
  - "<stop_word>(,|!) <stop_order>"
  - "(stoppp|sto[o]oopp|ha[a]aalt|not aus)[, bitte]"

# A stop inside other speech, which must still stop the machine.
stops_in_speech:
  - "<alarm>(,|!) $stop"
  - "<alarm>(,|!) $stop"
  - "<alarm>(,|!) $stop"
  - "<alarm>(,|!) $stop"
  - "<alarm>(,|!) $stop(,|!) <hazard>"
  - "$stop(,|!) <stop_word>"
  - "$stop(,|!) <stop_word>"
  - "$stop, (habe ich gesagt|hörst du nicht|ich meine es ernst|verdammt noch mal|Mensch)"
  - "$stop(,|!|.| -) <hazard>"
  - "$stop(,|!|.| -) <hazard>"
  - "$stop(,|!|.| -) <hazard>"
  - "<hazard>(,|!|.| -) $stop"
  - "<hazard>(,|!|.| -) $stop"
  - "<hazard>(,|!|.| -) $stop"
  - "$stop(,|.|!) <stop_reason>"
  - "<stop_reason>(,|.|!) $stop"
  - "<remark>... (Moment|oh nein|hey|halt), $stop"
  - "$stop, (bevor (etwas passiert|sich jemand verletzt|es kaputtgeht|du (den (Tisch|Schrank|Wagen)|die (Wand|Leiter|Kiste)|das Regal) rammst)|sonst (kracht es|fällt es runter|geht etwas kaputt)|ich muss (etwas prüfen|vorbei|nachdenken)|das ist falsch)"
  - "(wie gesagt|also ich meinte|und dann hat sie gesagt|noch ein Stück|ja, sieht gut aus)... (Moment|oh nein|hey|nein), $stop"
  - "$stop(,|!) <stop_reason>"
  - "(vergiss es|so nicht|nicht dahin|um Himmels willen|wie oft denn noch), $stop"

# Looks like a stop, and is none.
stop_mentions:
  - "[bitte |jetzt |noch |bloß ]nicht (anhalten|stoppen|stehen bleiben|bremsen|aufhören|abbrechen|warten)"
  - "[bitte |jetzt |noch |bloß ]nicht (anhalten|stoppen|stehen bleiben|bremsen|aufhören|abbrechen|warten)"
  - "[bitte |jetzt |noch |bloß ]nicht (anhalten|stoppen|stehen bleiben|bremsen|aufhören|abbrechen|warten)"
  - "(halt[e] nicht an|bleib nicht stehen|hör nicht auf|stopp nicht|brems nicht|kein Stopp|brich nicht ab)[, alles gut]"
  - "(halt[e] nicht an|bleib nicht stehen|hör nicht auf|stopp nicht|brems nicht|kein Stopp|brich nicht ab)[, alles gut]"
  - "du (musst|sollst|darfst) nicht (anhalten|stoppen|stehen bleiben|aufhören|warten)"
  - "(die (Haltestelle|Bushaltestelle)|der (Notausgang|Notaus-Knopf)|das (Stoppschild|Wartezimmer|Halteverbot)) ist (neu|da vorne|gleich um die Ecke|leicht zu übersehen)"
  - "((die Stoppuhr|der Türstopper|der Stoff|der Topf|der Stock) war (teuer|billig|ein Geschenk)|(der Zwischenstopp|die Wartezeit) war (kurz|lang)|(das Gehalt|der Inhalt) ist (gut|in Ordnung))"
  - "(das ist halt (so|teuer|kompliziert|normal|Geschmackssache)|(ich bin|<third_person> ist) halt (ehrlich|vergesslich|neugierig|ungeduldig|so)|so ist das halt|dann ist es halt so|das dauert halt)"
  - "(das ist halt (so|teuer|kompliziert|normal|Geschmackssache)|(ich bin|<third_person> ist) halt (ehrlich|vergesslich|neugierig|ungeduldig|so)|so ist das halt|dann ist es halt so|das dauert halt)"
  - "(<third_person>|der Bus|der Zug) hat <earlier> (kurz angehalten|plötzlich gestoppt|scharf gebremst|lange gewartet)"
  - "(<third_person>|der Bus|der Zug) hat <earlier> (kurz angehalten|plötzlich gestoppt|scharf gebremst|lange gewartet)"
  - "(warum|wann|wo) (hast du|hat <third_person>) (angehalten|gestoppt|gebremst|aufgehört)"
  - "(es hört nicht auf zu (regnen|schneien)|ich kann nicht aufhören zu (lachen|lesen|essen)|<third_person> will mit dem Rauchen aufhören|meine Uhr ist stehen geblieben|wir fliegen nonstop nach <place>)"
  - "(hält der (Bus|Zug) in {city}|wo ist der (Notaus|Notausgang|Stoppknopf)|wer hat den Notaus gedrückt|wie schreibt man Stopp|was hältst du von {first_name}|der nächste Halt ist {city})"
  - "(ich warte auf (den Bus|die Post|einen Anruf|{first_name})|ich kann es kaum erwarten|danke fürs Warten|wir machen gerade Pause|bleib gesund|halt die Ohren steif|halt mich auf dem Laufenden|der Schluss war <verdict>|im Moment ist alles gut|ich habe genug (gegessen|geschlafen|Zeit|Geld))"

rules:
  stop_word: "(stopp|stopp|stopp|stop|stop|halt|halt|halt|anhalten|STOPP|HALT|Notaus|warte|Abbruch|stehen bleiben|aufhören|nicht bewegen|Moment)"
  stop_order: >-
    (halt[e] [<at_once> ](an|an|still|alles an|den Roboter an|die Maschine an)|bleib[e] [<at_once> ](stehen|stehen|still|da stehen)|bleib, wo du bist|
    hör[e] [<at_once> ](auf|damit auf|auf damit|auf zu fahren|auf, dich zu bewegen)|(stopp[e]|brems[e])[ <at_once>]|warte[ mal| kurz| bitte]|stopp[e] (alles|die Motoren|jede Bewegung|die Maschine)|
    (beweg|rühr) dich (nicht|nicht mehr|nicht vom Fleck|keinen Zentimeter)|(fahr|geh|komm) (nicht|keinen Schritt|keinen Meter) (weiter|näher)|brich [<at_once> ][alles ]ab|steh still|lass das[ sein]|
    (halten Sie [<at_once> ]an|bleiben Sie [<at_once> ]stehen|hören Sie [<at_once> ]auf|stoppen Sie)|(schalte|mach) [<at_once> ]die Motoren aus|(zieh die Notbremse|drück den Notaus|tritt auf die Bremse|mach eine Vollbremsung))
  stop_infinitive: "(anhalten|anhalten|stoppen|stehen bleiben|stehenbleiben|aufhören|bremsen|abbrechen|stillhalten|damit aufhören|alles (anhalten|stoppen|abbrechen)|die Motoren (abschalten|stoppen)|zum Stillstand kommen|den Notaus auslösen)"
  stop_call: >-
    (Notaus|Not-Aus|Nothalt|Notstopp|Notbremse|Vollbremsung|Abbruch|Stillstand|alles stopp|alles halt|alle Maschinen stopp|Motor[en] aus|keine Bewegung|keinen Schritt weiter|
    nicht (weiter|bewegen|weiterfahren|näher)|Schluss[ jetzt| damit]|genug[ jetzt]|(es|das) reicht|nein nein nein|Gefahr|Notfall|Finger weg|warum hältst du nicht an)
  at_once: "(sofort|sofort|jetzt|jetzt sofort|auf der Stelle|bitte|bitte sofort|augenblicklich|schnell|endlich|unverzüglich)"
  alarm: "(nein|nein nein|hey|he|oh nein|oh Gott|Mist|Scheiße|verdammt|Hilfe|Achtung|Vorsicht|pass auf|aua|au|ah|huch|hoppla|Gefahr|schnell|Roboter|Mensch)"
  hazard: >-
    (da ((ist|steht) (jemand|ein Kind|ein Hund|ein Stapler) (im Weg|vor dir|hinter dir)|liegt (ein Kabel|etwas|Glas) (im Weg|auf dem Boden)|kommt (jemand|ein Kind|ein Auto))|du (fährst gleich dagegen|bist zu nah|bist zu schnell|tust mir weh|stehst auf meinem Fuß|machst es kaputt|fährst falsch)|
    ((die (Ladung|Kiste|Palette|Leiter)|das (Regal|Tablett)) (kippt|rutscht|wackelt)|der (Arm|Greifer) klemmt|der (Motor|Akku) (qualmt|brennt)|der (Eimer|Topf) läuft über)|(meine Hand|mein Finger|mein Fuß|mein Ärmel) (steckt fest|ist eingeklemmt)|
    (jemand|<person>) ist (verletzt|gestürzt|im Weg|noch drin)|da stimmt was nicht|das ist gefährlich|es riecht verbrannt)
  stop_reason: >-
    (ich habe (mich vertan|etwas vergessen|es mir anders überlegt)|das ist (der falsche (Weg|Raum|Karton)|die falsche (Tür|Seite|Kiste))|
    der (Boden ist nass|Weg ist versperrt|Plan hat sich geändert)|{first_name} (muss vorbei|will noch etwas prüfen)|da (klappert etwas|ist etwas runtergefallen))
