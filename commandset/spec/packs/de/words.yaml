# Everyday German words, from which noise.yaml and unseen values draw.
# No list holds a word that tells a machine to stop, so that random words never do. The lists are model-written.

lists:
  number: {range: [2, 199], words: true}
  few: {range: [2, 12], words: true}
  noun:
    sentences:
      - "{masculine}"
      - "{feminine}"
      - "{neuter}"
  masculine: [Abend, Affe, Anfang, Anzug, Apfel, Arm, Artikel, Ast, Ausflug, Bach, Bahnhof, Ball, Bart, Bauch,
    Baum, Berg, Bericht, Beruf, Besuch, Bleistift, Blick, Blitz, Boden, Brief, Brunnen, Bus, Bär, Dichter,
    Dieb, Donner, Drucker, Eimer, Engel, Erfolg, Esel, Faden, Fehler, Feiertag, Felsen, Film, Finger, Fisch,
    Flughafen, Fluss, Freund, Frosch, Frühling, Fuchs, Fuß, Garten, Gast, Geburtstag, Gedanke, Geruch, Gipfel,
    Gürtel, Hafen, Hals, Hammer, Herbst, Himmel, Hof, Hund, Hut, Hügel, Igel, Kalender, Kamm, Keller, Knopf,
    Koffer, Kopf, Korb, Kran, Kreis, Kuchen, Kurs, Käfer, Käse, König, Laden, Lärm, Löffel, Mantel, Markt,
    Monat, Mond, Motor, Mund, Nagel, Nebel, Ofen, Onkel, Ozean, Park, Pinsel, Plan, Platz, Preis, Pullover,
    Rasen, Regen, Ring, Rock, Roman, Rücken, Saft, Sand, Satz, Schal, Schatten, Schatz, Schirm, Schlüssel,
    Schnee, Schrank, Schuh, See, Sessel, Sieg, Sommer, Spiegel, Sport, Stein, Stern, Stiefel, Strand, Streit,
    Stuhl, Sturm, Tag, Tanz, Teich, Teller, Teppich, Tiger, Tisch, Topf, Traum, Tunnel, Turm, Unfall, Urlaub,
    Verein, Vertrag, Vogel, Vortrag, Wagen, Wald, Weg, Wein, Wind, Winter, Witz, Wolf, Wunsch, Zahn, Zaun,
    Zettel, Zirkus, Zoo, Zug]
  feminine: [Ampel, Angst, Antwort, Arbeit, Aufgabe, Ausstellung, Bahn, Banane, Bank, Bibliothek, Biene,
    Birne, Blume, Bluse, Brille, Brücke, Burg, Bäckerei, Bürste, Decke, Dose, Ecke, Ente, Erde, Erfahrung,
    Eule, Fabrik, Fahne, Fahrt, Familie, Farbe, Feder, Feier, Firma, Flasche, Flöte, Frage, Freiheit, Freude,
    Gabel, Gans, Gegend, Geige, Geschichte, Gitarre, Glocke, Grenze, Gruppe, Hand, Heimat, Hochzeit, Hoffnung,
    Hose, Höhle, Hütte, Idee, Insel, Jacke, Karte, Kasse, Katze, Kerze, Kette, Kirche, Kiste, Klasse, Kneipe,
    Krone, Kuh, Kunst, Küche, Küste, Lampe, Landschaft, Leiter, Liebe, Liste, Luft, Mannschaft, Mauer, Maus,
    Meinung, Messe, Miete, Musik, Mühle, Münze, Mütze, Nacht, Nadel, Nase, Natur, Nuss, Oper, Pflanze,
    Politik, Post, Prüfung, Puppe, Rakete, Rechnung, Regel, Reise, Rose, Sache, Schere, Schlange, Schule,
    Seife, Seite, Sonne, Sprache, Stadt, Steuer, Stimme, Straße, Stunde, Suppe, Tafel, Tante, Tasche, Tasse,
    Torte, Treppe, Trommel, Tür, Uhr, Universität, Vase, Wahl, Wahrheit, Wand, Welle, Welt, Werbung, Wiese,
    Woche, Wohnung, Wolke, Wurst, Wüste, Zahl, Zeitung, Ziege, Zukunft]
  neuter: [Abenteuer, Angebot, Auge, Auto, Baby, Bein, Beispiel, Bett, Bier, Bild, Blatt, Boot, Brett, Brot,
    Buch, Büro, Dach, Denkmal, Ding, Dorf, Ei, Eis, Ergebnis, Fahrrad, Fass, Feld, Fenster, Fest, Feuer,
    Fleisch, Flugzeug, Formular, Foto, Frühstück, Gebirge, Gebäude, Gedicht, Gefühl, Geheimnis, Geld, Gemälde,
    Gemüse, Geschenk, Geschäft, Gesetz, Gesicht, Gespräch, Gewitter, Glas, Glück, Gold, Gras, Haar, Handtuch,
    Haus, Heft, Hemd, Herz, Hobby, Holz, Hotel, Huhn, Jahr, Kabel, Kamel, Kaninchen, Kapitel, Kind, Kino,
    Kissen, Klavier, Kleid, Knie, Konzert, Krankenhaus, Land, Leben, Lied, Loch, Meer, Messer, Metall,
    Motorrad, Museum, Muster, Mädchen, Märchen, Nest, Netz, Obst, Ohr, Orchester, Paket, Papier, Pferd,
    Plakat, Problem, Projekt, Rad, Rathaus, Regal, Rezept, Rätsel, Schaf, Schiff, Schild, Schloss, Schwein,
    Seil, Sofa, Spiel, Spielzeug, Stadion, Studium, Tal, Taxi, Team, Telefon, Theater, Thema, Tier, Tor, Tuch,
    Ufer, Volk, Werkzeug, Wetter, Wort, Wunder, Zelt, Ziel, Zimmer]
  plural: [Autos, Berge, Bienen, Bilder, Blumen, Briefe, Brücken, Bäume, Bücher, Computer, Dörfer, Eier,
    Eltern, Farben, Fenster, Ferien, Filme, Fische, Flaschen, Flüsse, Fotos, Fragen, Frauen, Freunde,
    Gedichte, Geschenke, Gläser, Gäste, Hemden, Hunde, Hände, Häuser, Ideen, Inseln, Jahre, Karten, Katzen,
    Kerzen, Kinder, Kisten, Kleider, Kollegen, Kunden, Kühe, Lehrer, Leute, Lieder, Länder, Maschinen,
    Menschen, Männer, Mäuse, Möbel, Münzen, Nachbarn, Namen, Pakete, Pferde, Pflanzen, Pläne, Preise, Regeln,
    Reisen, Schafe, Schiffe, Schrauben, Schuhe, Spiele, Sprachen, Steine, Sterne, Straßen, Städte, Stühle,
    Tassen, Tiere, Tische, Träume, Türen, Uhren, Vögel, Wolken, Wälder, Wörter, Zahlen, Zeitungen, Züge,
    Äpfel]
  verb: [abgeben, abholen, anmalen, anschauen, aufbauen, ausleihen, auspacken, aussuchen, backen, basteln,
    bauen, behalten, bekommen, benutzen, beschreiben, besichtigen, bestellen, besuchen, bewundern, bezahlen,
    brauchen, einladen, einpacken, entdecken, entwerfen, erben, erfinden, erforschen, erklären, erleben,
    erwähnen, essen, fangen, feiern, finden, fotografieren, gewinnen, gründen, heiraten, hören, kaufen,
    kennen, kochen, kritisieren, lernen, lesen, lieben, loben, malen, mieten, mitbringen, nähen, organisieren,
    pflegen, planen, probieren, putzen, renovieren, reparieren, retten, sammeln, schenken, schmücken,
    schreiben, sehen, sparen, stricken, studieren, suchen, tauschen, teilen, tragen, treffen, trinken,
    umtauschen, unterschreiben, verbessern, vergessen, vergleichen, verkaufen, verlieren, vermieten,
    vermissen, verschenken, versichern, verstecken, verstehen, vorbereiten, vorstellen, waschen, wählen,
    zeichnen, zeigen, zählen, ändern, üben, übersetzen]
  done: [abgeholt, angeschaut, ausgeliehen, ausgesucht, bekommen, benutzt, beschrieben, besichtigt, bestellt,
    besucht, bewundert, bezahlt, entdeckt, entworfen, erfunden, erklärt, erwähnt, fotografiert, gebastelt,
    gebaut, geerbt, gefeiert, gefunden, gegessen, gehört, gekauft, gelesen, geliebt, gelobt, gemalt, gemietet,
    genäht, geplant, geputzt, gerettet, gesammelt, geschenkt, gesehen, gesucht, getauscht, getragen,
    getroffen, gewaschen, gewonnen, gezeichnet, gezeigt, mitgebracht, probiert, renoviert, repariert,
    vergessen, verkauft, verloren, vermisst, verschenkt, verstanden, versteckt]
  # Each takes the endings -e and -en with no other change.
  adjective: [alt, arm, bequem, berühmt, billig, bitter, blass, blau, blind, braun, breit, bunt, dicht, dick,
    dumm, durstig, dünn, echt, eckig, ehrlich, einfach, einsam, eng, ernst, falsch, faul, fein, fern, fest,
    feucht, flach, fleißig, frech, frei, fremd, freundlich, frisch, froh, früh, gefährlich, geheim, gelb,
    gemütlich, gesund, giftig, glatt, glücklich, golden, grau, grob, groß, grün, gut, hart, heiß, hell,
    herrlich, hungrig, hässlich, höflich, hübsch, jung, kalt, klar, klein, klug, komisch, krank, krumm, kurz,
    kühl, lang, langweilig, laut, lecker, leer, leicht, lieb, lustig, mild, modern, mutig, nass, nett, neu,
    neugierig, niedlich, nützlich, offen, ordentlich, praktisch, reich, reif, richtig, riesig, roh, rostig,
    rot, ruhig, rund, salzig, sanft, satt, sauber, scharf, schief, schlank, schlau, schlecht, schmal, schwach,
    schwarz, schwer, schön, selten, seltsam, sicher, spannend, spitz, spät, stark, steil, stolz, streng, süß,
    tapfer, tief, toll, traurig, treu, trocken, verrückt, voll, warm, weich, weit, weiß, wertvoll, wichtig,
    wild, winzig, witzig, wütend, zart, zufrieden, ähnlich, ängstlich]
  # Adjectives that can be said of anything without calling for an action, as "dunkel", "kalt" or "schmutzig" would.
  quality: [alt, beeindruckend, bekannt, beliebt, berühmt, billig, ehrlich, einfach, elegant, fantastisch,
    freundlich, gemütlich, großartig, gut, harmlos, herrlich, hässlich, hübsch, interessant, klug, komisch,
    kompliziert, langweilig, lustig, merkwürdig, modern, nett, neu, niedlich, normal, nützlich, praktisch,
    romantisch, schick, schrecklich, schön, selten, seltsam, spannend, sympathisch, teuer, toll, typisch,
    ungewöhnlich, verrückt, wertvoll, wichtig, witzig, wunderbar]
  adverb: [allerdings, angeblich, anscheinend, beinahe, bestimmt, eigentlich, endlich, fast, gern,
    hoffentlich, immer, immerhin, irgendwie, jedenfalls, kaum, leider, manchmal, meistens, natürlich, nie,
    offenbar, oft, plötzlich, schließlich, selten, sicherlich, sogar, sowieso, tatsächlich, trotzdem,
    vermutlich, vielleicht, wahrscheinlich, wieder, wirklich, zufällig, überhaupt, übrigens]
  small_word: [aber, alle, als, also, am, an, auch, auf, aus, bei, bin, bis, da, damit, dann, das, dass, dein,
    dem, den, denn, der, des, dich, die, dir, doch, dort, du, durch, ein, eine, einer, er, es, etwas, euch,
    für, gegen, haben, hat, hier, hinter, ich, ihm, ihr, im, in, ist, ja, jeder, kann, man, mehr, mein, mich,
    mir, mit, muss, nach, neben, noch, nur, ob, oder, ohne, schon, sehr, sein, seit, sich, sie, sind, so,
    soll, um, und, uns, unter, viel, vom, von, vor, wann, war, warum, was, weil, wenn, wer, wie, wir, wird,
    wo, zu, zum, zur, zwischen, über]
  foreign_word: [amigo, amore, avec, baby, bella, bonjour, casa, ciao, dream, forever, good, gracias, happy,
    heart, hello, life, love, merci, merhaba, night, noche, people, summer, sunshine, the, très, vida, what,
    world, you]
