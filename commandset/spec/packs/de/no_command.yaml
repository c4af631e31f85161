# German speech that asks no machine to do anything, and the grammar that other files build sentences from.
# An entry is never a request, nor a wish or complaint that implies one ("ich brauche ein Handtuch", "es ist zu dunkel").
# Requests that some machine could serve are in topics.yaml, as are greetings, farewells and thanks.
# Every wording is model-written.

chatter:
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<clause>"
  - "<remark>"
  - "<remark>"
  - "<remark>"
  - "<small_talk>"
  - "<small_talk>"
  - "<small_talk>"
  - "<everyday>"
  - "<everyday>"
  - "<everyday>"
  - "<everyday>"
  - "<question>"
  - "<question>"
  - "<question>"
  - "<question>"
  - "<question>"
  - "<preface> <clause>"
  - "<preface> <clause>"
  - "<experience>"
  - "<experience>"
  - "<experience>"
  - "<experience>"
  - "<experience>"
  - "(und dann|also ich|ich wollte nur|oder vielleicht|wie gesagt|kannst du|ich möchte|könntest du mal)... (ach egal|vergiss es|ach nichts|schon gut)"

rules:
  # Parts of sentences. `subject_thing` is nominative and `object` is accusative.
  subject_thing: >-
    ((der|mein|unser) (Schrank|Sessel|Teppich|Spiegel|Koffer|Mantel|Rucksack|Schreibtisch|Wagen|Hut|Ring)|
    (die|meine|unsere) (Jacke|Uhr|Vase|Tasche|Gitarre|Kette|Brille|Kommode|Kamera|Geige)|(das|mein|unser) (Sofa|Fahrrad|Auto|Klavier|Zelt|Gemälde|Regal|Boot))
  object: >-
    (einen [neuen |alten |schönen |teuren |gebrauchten ](Schrank|Sessel|Teppich|Spiegel|Koffer|Mantel|Rucksack|Schreibtisch|Hut|Ring|Laptop|Pullover)|
    eine [neue |alte |schöne |teure |gebrauchte ](Jacke|Uhr|Vase|Tasche|Gitarre|Kette|Kommode|Kamera|Geige|Nähmaschine)|
    ein [neues |altes |schönes |teures |gebrauchtes ](Sofa|Fahrrad|Auto|Klavier|Zelt|Regal|Boot|Kleid|Handy|Motorrad))
  where: >-
    (im (Kino|Theater|Museum|Zoo|Schwimmbad|Stadion|Park|Wald|Fitnessstudio|Biergarten)|beim (Friseur|Zahnarzt|Bäcker|Sport|Yoga)|
    auf (dem (Markt|Flohmarkt|Stadtfest)|einer (Hochzeit|Messe|Feier))|in (der (Oper|Sauna|Bibliothek|Stadt)|den Bergen)|am (See|Strand|Meer))
  person: "({first_name}|{first_name}|{first_name} {surname}|(Frau|Herr|Dr.) {surname}|mein (Vater|Bruder|Chef|Sohn|Mann|Freund|Nachbar|Opa)|meine (Mutter|Schwester|Chefin|Tochter|Frau|Freundin|Oma))"
  place: "({city}|{city}|{city}|{country}|{region}|<town>)"
  town: >-
    (Bad (Tölz|Homburg|Kissingen|Nauheim)|Celle|Coburg|Detmold|Eisenach|Emden|Fulda|Füssen|Goslar|Görlitz|Hameln|Husum|Kempten|Landshut|
    Lindau|Lüneburg|Marburg|Meißen|Paderborn|Pirna|Quedlinburg|Rosenheim|Speyer|Stralsund|Villach|Wetzlar|Wismar|Worms|Zwickau)
  title: >-
    ((Der letzte|Ein langer|Unser erster|Ein neuer) (Sommer|Winter|Tag|Abend|Tanz|Morgen)|(Sommer|Nächte|Regen|Herbst|Ein Jahr|Verliebt) in {city}|
    (Die Stadt|Das Haus|Die Insel|Der Garten|Das Lied) der (Träume|Sterne|Schatten|Wölfe|Winde)|{first_name}s (Reise|Traum|Geheimnis|Lied|Welt)|
    (Feuer und Eis|Tag und Nacht|Salz und Meer|Zurück nach {city}|Blaue Stunde|Leichtes Gepäck))
  language: "(Englisch|Französisch|Spanisch|Italienisch|Türkisch|Polnisch|Russisch|Japanisch|Chinesisch|Arabisch|Griechisch|Niederländisch)"
  weekday: "(Montag|Dienstag|Mittwoch|Donnerstag|Freitag|Samstag|Sonntag)"
  date: "({1..28}. (Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember)|{1..28}.{1..12}.|<weekday>)"
  clock: "({1..23} Uhr|{few} Uhr|{1..23}:(00|15|30|45)[ Uhr]|(halb|Viertel nach|Viertel vor) {few}|Mitternacht)"
  duration: "({few} (Minuten|Stunden|Wochen)|{number} (Sekunden|Minuten))"
  when: "(heute|morgen|übermorgen|heute Abend|morgen früh|später|am Wochenende|nächste Woche|am <date>|am <weekday>|um <clock>|in <duration>)"
  capital: "(A|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z)"
  recently: "(gestern|vorgestern|neulich|letzte Woche|letzten <weekday>|am Wochenende|vor {few} Tagen|letzten Monat)"
  hobby: "(Tennis|Schach|Fußball|Handball|Volleyball|Klavier|Gitarre|Geige|Schlagzeug|Skat|Golf|Theater)"
  dish: >-
    (Pizza|Lasagne|Gulasch|Schnitzel|Spargel|Pfannkuchen|Käsespätzle|Sushi|Döner|Rouladen|Kartoffelsalat|Linsensuppe|Apfelstrudel|
    Currywurst|Maultaschen|Flammkuchen|Risotto|Lachs|Knödel|Käsekuchen)
  animals: "(Hunde|Katzen|Pferde|Bienen|Wale|Elefanten|Pinguine|Eulen|Füchse|Delfine|Igel|Papageien|Schildkröten|Raben|Wölfe)"
  event: "(der (Film|Vortrag|Ausflug|Urlaub|Abend|Kurs|Krimi)|die (Feier|Hochzeit|Reise|Ausstellung|Führung|Aufführung)|das (Konzert|Spiel|Wochenende|Fest|Seminar))"
  verdict: "[echt |ziemlich |wirklich |richtig ](gut|schön|lustig|langweilig|anstrengend|spannend|interessant|seltsam|lang)"
  preface: "(übrigens,|stell dir vor,|weißt du was,|ich glaube,|ich habe gehört,|ach ja,|wusstest du schon:|ob du es glaubst oder nicht,)"
  # Statements and questions
  clause: >-
    ((ich habe|wir haben|<third_person> hat) [<recently> ]<object> (gekauft|bestellt|geschenkt bekommen|verkauft|ersteigert)|
    <recently> hat <third_person> (<dish> gemacht|<hobby> gespielt|Geburtstag gefeiert|den Zug verpasst|gekündigt|eine Rede gehalten)|
    <subject_thing> (war (ein Geschenk|ein Schnäppchen|ziemlich teuer)|ist (ganz neu|schon {few} Jahre alt|ein Erbstück)|kommt aus {country}|gefällt mir)|
    <event> [in {city} ]war <verdict>|(ich war|wir waren|<third_person> war) <recently> (<where>|in <place>)|
    <third_person> (spielt (gern|seit {few} Jahren|jeden <weekday>) <hobby>|lernt [jetzt ]<language>|sammelt (Briefmarken|Münzen|Platten|Postkarten)|hört gern {genre})|
    <third_person> (will|möchte|wird) (bald|im Sommer|nächstes Jahr) (nach <place> (ziehen|reisen)|heiraten|ein Haus bauen|<language> lernen|den Job wechseln)|
    <animals> sind (kluge|faszinierende|erstaunliche|tolle|schöne) Tiere|<place> (ist (eine Reise wert|im (Herbst|Mai|Sommer) am schönsten)|hat mir gut gefallen)|
    (der Kurs|das Spiel|das Konzert|die Feier) (beginnt|ist) (morgen|übermorgen|heute Abend|nächste Woche|am <date>)|
    (<dish>|{drink}) (mochte ich als Kind nicht|gab es bei uns früher selten|mag <person> am liebsten)|
    (die Mieten|die Preise|die Zinsen|die Fahrpreise) sind (schon wieder|stark|dieses Jahr|kaum) gestiegen)
  experience: >-
    (als Kind (hatte ich Angst vor (Spinnen|Gewittern|Hunden)|wollte ich {role} werden|habe ich (<hobby> gespielt|in <place> gewohnt))|
    (wir waren|ich war) <recently> <where>, (das|es) war <verdict>|<person> hat früher (als {role}|bei {organisation}) gearbeitet|
    <person> (hat erzählt|meint|findet), <event> war <verdict>|ich lese gerade <title>|
    (ich habe|<person> hat) (die Prüfung bestanden|den Führerschein gemacht|eine Wohnung in {city} gefunden|im Lotto nichts gewonnen|Muskelkater vom Wandern)|
    seit dem Umzug nach {city} (sehe ich {first_name} kaum noch|hat sich viel verändert)|in <place> (habe ich studiert|haben wir Verwandte|war ich noch nie))
  # A remark may stand beside a command, so it has no time, place or number.
  remark: >-
    (<event> war [übrigens ]<verdict>|<person> (lässt grüßen|hat einen neuen Job|geht in Rente|hat sich verlobt|lernt jetzt <language>|hat gute Laune)|
    <person> hat sich <object> gekauft|(ich habe (schlecht geschlafen|verschlafen|den Bus verpasst|lange gearbeitet)|was für ein Tag|wie die Zeit vergeht))
  everyday: >-
    ((ich habe|wir haben) <recently> (<dish> gegessen|schlecht geschlafen|verschlafen|den Bus verpasst|lange gearbeitet|im Stau gestanden|{first_name} getroffen)|
    (ich war|<person> war) (noch nie|schon oft|im Urlaub) in <place>|<person> (heiratet bald|wohnt in <place>|hat einen neuen Job|arbeitet bei {organisation}|wird bald {18..90})|
    (was für ein Tag|so ist das Leben|besser spät als nie|man weiß ja nie|das kann ja heiter werden|Ende gut, alles gut|da kann man nichts machen|schönes Wetter heute|alles wird teurer)|
    (ich rede mit {first_name}|nicht du|du warst nicht gemeint|ich denke nur laut|ich heiße {first_name}|ich bin {12..85} Jahre alt|ich melde mich <when>))
  small_talk: >-
    ((gern geschehen|gut gemacht|kein Problem|macht nichts|tut mir leid|Gesundheit|herzlichen Glückwunsch|viel Erfolg|Pech gehabt)|
    (wie geht's|wie geht es dir|alles klar bei dir|was gibt's Neues|lange nicht gesehen|wie war dein Tag|freut mich)|
    (ja|nein|doch|vielleicht|genau|stimmt|na klar|keine Ahnung|egal|schon gut|ach so|passt|na und|wirklich|mal sehen|ich auch|haha|hm|oje|aha|wow)|
    das (ist ja|klingt|finde ich) (interessant|lustig|toll|seltsam|schade|spannend|verrückt|nett))
  question: >-
    ((wer hat (das (Telefon|Fahrrad|Radio|Auto)|den (Buchdruck|Reißverschluss|Computer)|die (Glühbirne|Dampfmaschine)) erfunden|wer hat <title> geschrieben|wann wurde {city} gegründet)|
    (wer ist|wie alt ist|wo lebt|woher kennst du) {first_name} {surname}|(wie (alt|groß|schwer) werden|was fressen|wo leben|wie schlafen) <animals>|
    (was ist die Hauptstadt von {country}|welche Sprache spricht man in {country}|wie viele Einwohner hat <place>|wie groß ist <place>|wofür ist <place> bekannt)|
    (bist du (ein Mensch|echt|glücklich|verheiratet|klug|neugierig)|magst du (<animals>|{genre}|<dish>)|warst du schon mal in <place>|wer hat dich gebaut|wie alt bist du|träumst du)|
    (wie war <event>|seit wann spielt <person> <hobby>|was meinst du damit|ist das dein Ernst|was wollte ich sagen|warum ist der Himmel blau|was ist der Sinn des Lebens))
