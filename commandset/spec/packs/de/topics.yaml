# What people ask of assistants and machines in German, by topic. A topic gives no-action rows to a robot that cannot
# serve it. Its keywords are the distinctive words, in German and as English tool names, that any tool on the topic
# would use: a tool that uses one drops the whole topic. Every wording is model-written.

topics:
  greetings:
    keywords: [hallo, begrüßen, begrüße, begrüßung, grüßen, grüße, gruß, willkommen, winken, winke, greet,
      greeting, hello, welcome, wave]
    sentences:
      - "(hallo|hi|moin|servus|grüß Gott|guten (Morgen|Tag|Abend)|Mahlzeit)[ zusammen| {first_name}]"
  farewells:
    keywords: [tschüss, verabschieden, verabschiede, abschied, wiedersehen, goodbye, bye, farewell]
    sentences:
      - "(tschüss|ciao|bis (später|bald|morgen|dann)|auf Wiedersehen|mach's gut|gute Nacht|schönen (Tag|Feierabend))[, {first_name}]"
  thanks:
    keywords: [danke, dank, danken, bedanken, bedanke, thank, thanks]
    sentences:
      - "(danke[ schön| dir| sehr]|(vielen|besten|herzlichen) Dank)[ für (alles|die Hilfe|deine Mühe|den Tipp)]"
  weather:
    keywords: [wetter, regen, regnet, schnee, vorhersage, wind, weather]
    sentences:
      - "wie (ist das Wetter[ heute]|wird das Wetter <when>)[ in <place>]"
      - "(regnet|schneit|stürmt) es <when>[ in <place>]"
      - "(brauche ich <when> einen Regenschirm|Wettervorhersage für <place>|scheint <when> die Sonne)"
  music:
    keywords: [musik, lied, song, album, playlist, spiel, spiele, abspielen, radio, music, play]
    sentences:
      - "spiel[e] [bitte |mal ](<title>|{genre}|etwas von {first_name} {surname}|das Album <title>|Radio)"
      - "ich (möchte|will) (<title>|{genre}|Musik von {first_name} {surname}) hören"
      - "(nächstes Lied|wer singt das|füge das Lied zu meiner Playlist hinzu)"
  volume:
    keywords: [lautstärke, lauter, leiser, stumm, ton, volume]
    sentences:
      - "[mach |bitte |etwas ](lauter|leiser)"
      - "(stell die Lautstärke auf {few}|schalte den Ton (aus|ein)|stumm schalten)"
  television:
    keywords: [fernseher, fernsehen, film, serie, sender, kino, tv]
    sentences:
      - "(schalte den Fernseher (ein|aus)|was läuft <when> im (Fernsehen|Kino)|wann läuft <title> im Kino|zeig die nächste Folge von <title>|ich möchte einen Film sehen)"
  searching:
    keywords: [suche, such, internet, google, search]
    sentences:
      - "(such im Internet nach|google[ mal]|finde Informationen über) (<title>|{first_name} {surname}|{organisation}|<place>)"
  restaurants:
    keywords: [restaurant, reservieren, reserviere, tisch, buchen]
    sentences:
      - "(reserviere|buche) [<when> ]einen Tisch für {few}[ Personen][ in {city}]"
      - "(wo gibt es|empfiehl mir) ein gutes Restaurant[ in {city}]"
  recipes:
    keywords: [rezept, zutaten, kochen, koch, backen, recipe, cook]
    sentences:
      - "(wie macht man|hast du ein Rezept für|welche Zutaten brauche ich für) <dish>"
      - "was soll ich <when> kochen"
  cooking:
    keywords: [kochen, koch, backen, braten, ofen, herd, rühren, schneiden, erhitzen, cook, stir, heat]
    sentences:
      - "(koch|brate|schneide|püriere|dünste) [bitte ]<vegetables>"
      - "<ask> (<vegetables> (kochen|braten|schneiden)|<dish> machen)"
      - "heiz den Ofen auf {150..250,10} Grad vor"
  drinks:
    keywords: [kaffee, tee, getränk, espresso, coffee, drink]
    sentences:
      - "(mach|bring) mir [bitte ](einen (Kaffee|Tee|Espresso|Cappuccino|Kakao)|ein Getränk)"
      - "<ask> (Kaffee|Tee) (kochen|machen)"
  shopping:
    keywords: [kaufen, kauf, bestellen, bestelle, einkaufsliste, liste, preis, buy, order]
    sentences:
      - "(bestelle|kauf) [bitte ]({food}|{drink}|<object>)"
      - "(setz|schreib) {food} auf die Einkaufsliste"
      - "(was kosten (Eier|Tomaten|Erdbeeren|Batterien|Winterreifen|Kopfhörer)|was steht auf meiner Liste|wo bleibt meine Bestellung)"
  alarms:
    keywords: [wecker, weck, wecken, timer, alarm]
    sentences:
      - "(weck mich[ morgen] um <clock>|stell den Wecker auf <clock>|stell einen Timer auf <duration>|lösch den Wecker|wie lange läuft der Timer noch)"
  calendar:
    keywords: [termin, kalender, erinnere, erinnerung, besprechung, reminder, calendar]
    sentences:
      - "(erinnere mich <when> an (den (Termin|Einkauf|Müll)|die (Tabletten|Miete|Wäsche)|{first_name}s Geburtstag)|welche Termine habe ich <when>|trag <when> einen Termin ein|verschieb die Besprechung auf <weekday>|was steht <when> im Kalender)"
  clock:
    keywords: [uhrzeit, spät, datum, zeit, time]
    sentences:
      - "(wie spät ist es|wie viel Uhr ist es)[ in <place>]"
      - "(welches Datum|welcher Tag) ist (heute|morgen)"
  calls:
    keywords: [anrufen, ruf, anruf, telefon, nachricht, mail, sms, schick, call, message]
    sentences:
      - "ruf [bitte ]({first_name}|Frau {surname}|meine Mutter) an"
      - "(schick|schreib) {first_name} eine (Nachricht|SMS|E-Mail)"
      - "habe ich neue (Nachrichten|E-Mails|Anrufe)"
  news:
    keywords: [nachrichten, schlagzeilen, fußball, bundesliga, news]
    sentences:
      - "(lies mir die (Nachrichten|Schlagzeilen) vor|was gibt es Neues in <place>|wie hat {city} (gestern|am Wochenende) gespielt|wer führt in der Bundesliga)"
  banking:
    keywords: [geld, konto, überweise, euro, bezahlen, aktie, rechnung]
    sentences:
      - "(überweise {number} Euro an {first_name}|wie ist mein Kontostand|bezahl die Rechnung|wie steht die Aktie von {organisation}|wie viel sind {number} Dollar in Euro)"
  arithmetic:
    keywords: [rechne, berechne, rechnen, umrechnen, calculate]
    sentences:
      - "(was ist|wie viel ist|berechne) {number} (plus|minus|mal|geteilt durch) {number}"
      - "rechne {number} Meilen in Kilometer um"
  translation:
    keywords: [übersetze, übersetzen, sprache, buchstabiere, translate]
    sentences:
      - "(übersetze (guten Morgen|danke schön|gute Reise|{noun}) auf <language>|was heißt {noun} auf <language>|buchstabiere {noun}|was bedeutet das Wort {noun})"
  jokes:
    keywords: [witz, geschichte, tanz, tanze, sing, singen, joke, dance]
    sentences:
      - "erzähl [mir ](einen Witz|eine Geschichte|ein Rätsel)[ über <animals>]"
      - "(tanz[ mal]|sing mir etwas vor|wirf eine Münze|lass uns Schach spielen|mach ein Kunststück)"
  travel:
    keywords: [flug, hotel, zug, bus, bahn, taxi, ticket, reise]
    sentences:
      - "(buche|finde) (einen Flug|ein Zugticket|eine Reise) nach {city}"
      - "(wann fährt der nächste (Zug|Bus) nach {city}|ruf mir ein Taxi|such ein Hotel in <place>)"
  directions:
    keywords: [route, stau, verkehr, navigation, navigiere, entfernung]
    sentences:
      - "(wie komme ich|wie weit ist es|zeig mir die Route|wie lange fahre ich) nach {city}"
      - "(gibt es Stau auf der A{1..9}|wo ist die nächste (Tankstelle|Bank|Post))"
  lights:
    keywords: [licht, lampe, lampen, beleuchtung, dimmen, hell, light]
    sentences:
      - "(mach|schalte) [bitte ](das Licht|die Lampe)[ <in_room>] (an|aus)"
      - "<ask> das Licht (einschalten|ausmachen|dimmen)"
      - "Licht (an|aus)[ <in_room>]"
  climate:
    keywords: [heizung, temperatur, thermostat, klimaanlage, grad, ventilator, wärmer, temperature]
    sentences:
      - "(stell die (Heizung|Klimaanlage)[ <in_room>] auf {16..26} Grad|dreh die Heizung (auf|runter)|wie warm ist es <in_room>|schalte den Ventilator (ein|aus))"
  doors:
    keywords: [tür, fenster, tor, rollladen, jalousie, vorhang, abschließen, door]
    sentences:
      - "(öffne|schließe) (die Tür|das Fenster|das Garagentor|die Jalousien|die Vorhänge)[ <in_room>]"
      - "(ist die Haustür abgeschlossen|fahr die Rollläden (hoch|runter))"
  floors:
    keywords: [saugen, saug, wischen, putzen, reinigen, staubsauger, aufräumen, clean, vacuum]
    sentences:
      - "(saug|wisch|putz) [bitte |mal ](<in_room>|den Boden|die Treppe)"
      - "<ask> <in_room> (saugen|wischen|aufräumen)"
  housework:
    keywords: [wäsche, waschmaschine, spülmaschine, geschirr, müll, bügeln]
    sentences:
      - "(starte die (Waschmaschine|Spülmaschine)|bring den Müll raus|bügle meine Hemden|ist die Wäsche fertig|spül das Geschirr|häng die Wäsche auf)"
  garden:
    keywords: [gießen, gieß, rasen, mähen, pflanzen, garten, ernten, bewässern, water]
    sentences:
      - "(gieß|dünge|ernte) [bitte ]die (Blumen|Tomaten|Pflanzen|Kräuter)"
      - "(mäh den Rasen|schneide die Hecke|bewässere den Garten)"
  pets:
    keywords: [hund, katze, füttern, futter, haustier]
    sentences:
      - "(füttere (den Hund|die Katze|die Fische)|geh mit dem Hund raus|hat die Katze schon gefressen)"
  photos:
    keywords: [foto, bild, kamera, video, aufnahme, zoom, photo]
    sentences:
      - "mach [bitte ]ein (Foto|Video|Selfie)[ von {first_name}| von uns]"
      - "(starte die Aufnahme|zoom (rein|raus)|zeig mir die Fotos aus <place>)"
  flying:
    keywords: [fliegen, flieg, landen, lande, drohne, höhe, fly, land]
    sentences:
      - "(heb ab|lande auf dem Dach|flieg über das (Feld|Haus)|steig auf {number} Meter|starte die Drohne)"
  fetching:
    keywords: [bring, bringe, hol, hole, liefern, greifen, heb, greifer, gegenstand, fetch, deliver, pick]
    sentences:
      - "(bring|hol|reich) mir [bitte ]<portable>"
      - "(heb <portable> auf|öffne den Greifer|leg <portable> auf den Tisch)"
  going:
    keywords: [fahr, fahre, geh, drehen, links, rechts, vorwärts, folge, raum, move, drive]
    sentences:
      - "(fahr|geh) [bitte ](in die Küche|ins Büro|zum Eingang|vorwärts|rückwärts|{few} Meter zurück)"
      - "(dreh dich (nach links|nach rechts|um)|folge mir|komm her|fahr (schneller|langsamer))"
  battery:
    keywords: [akku, batterie, laden, ladestation, battery, charge]
    sentences:
      - "(wie voll ist (dein|der) Akku|wie ist der Akkustand|fahr zur Ladestation|lade mein Handy auf)"
  care:
    keywords: [arzt, pfleger, medikament, tabletten, puls, blutdruck, patient]
    sentences:
      - "(ruf (einen Arzt|die Pflegerin)|miss meinen (Puls|Blutdruck)|was hilft gegen (Kopfschmerzen|Husten|Fieber)|habe ich meine Tabletten genommen)"
  computer:
    keywords: [drucken, drucker, datei, wlan, bluetooth, neustart, update, passwort]
    sentences:
      - "(druck das Dokument aus|lösch die Datei|schalte (WLAN|Bluetooth) (ein|aus)|wie lautet das Passwort|mach einen Neustart|installiere das Update)"

rules:
  ask: "(kannst du|könntest du|würdest du|kannst du bitte|bitte|du sollst)"
  in_room: "(im (Bad|Flur|Büro|Keller|Wohnzimmer|Schlafzimmer|Kinderzimmer)|in der (Küche|Garage|Werkstatt))"
  vegetables: "(die (Karotten|Kartoffeln|Zwiebeln|Tomaten|Pilze|Zucchini)|den (Brokkoli|Kürbis|Lauch|Spargel)|das Gemüse)"
  portable: >-
    (den (Schlüssel|Stift|Hammer|Ball|Ordner|Löffel|Schwamm|Brief)|die (Brille|Fernbedienung|Flasche|Schere|Zeitung|Tasche|Zange|Decke)|
    das (Buch|Handy|Handtuch|Paket|Kissen|Ladekabel|Klebeband))
