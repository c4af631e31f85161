# Kinds of open value in German, for teaching a model to copy an argument that it has never seen.
# `names` are words found in the names of such arguments, in German and English. A value stands alone, with no
# article or preposition in front. The names of places are real; the choice and every other entry are model-written.

value_kinds:
  person:
    names: [person, name, empfänger, kontakt, gast, patient, kunde, künstler, recipient, contact, artist]
    values:
      - "{first_name}"
      - "{first_name}"
      - "{first_name}"
      - "{first_name} {surname}"
      - "{first_name} {surname}"
      - "(Frau|Herr|Dr.) {surname}"
  role:
    names: [rolle, beruf, personal, role, staff]
    values:
      - "{role}"
  city:
    names: [stadt, city, town]
    values:
      - "{city}"
      - "{city}"
      - "{city}"
      - "<town>"
  country:
    names: [land, country]
    values:
      - "{country}"
  region:
    names: [region, bundesland, kanton, state]
    values:
      - "{region}"
  address:
    names: [adresse, straße, address, street]
    values:
      - "({surname}|Haupt|Bahnhof|Schul|Garten|Linden|Berg|Kirch)(straße|weg|platz|allee)[ {1..120}]"
  room:
    names: [raum, zimmer, bereich, room, area]
    values:
      - "{room}"
  facility:
    names: [ort, ziel, station, abteilung, standort, location, place, destination]
    values:
      - "{facility}"
      - "{facility}"
      - "{room}"
      - "(Raum|Halle|Station|Tor|Gang|Tisch|Zimmer) ({1..40}|<capital>|{100..499})"
  furniture:
    names: [möbel, ablage, fläche, furniture, surface]
    values:
      - "{furniture}"
  item:
    names: [gegenstand, objekt, ding, artikel, ware, teil, item, object, thing]
    values:
      - "{item}"
      - "{item}"
      - "{item}"
      - "{item}"
      - "(Holz|Plastik|Metall|Glas)(kiste|becher|teil|platte|box|deckel|schale)"
  device:
    names: [gerät, maschine, device, appliance]
    values:
      - "{device}"
  food:
    names: [essen, zutat, gericht, speise, lebensmittel, rezept, food, ingredient, dish]
    values:
      - "{food}"
      - "{food}"
      - "{food}"
      - "{food}"
      - "(Tomaten|Kartoffel|Gemüse|Nudel|Linsen|Kürbis|Zwiebel)(suppe|salat|auflauf|pfanne)"
  drink:
    names: [getränk, drink, beverage]
    values:
      - "{drink}"
  plant:
    names: [pflanze, kultur, blume, plant, crop]
    values:
      - "(Basilikum|Petersilie|Minze|Rosen|Tulpen|Orchideen|Tomaten|Gurken|Salat|Erdbeeren|Weizen|Gerste|Mais|Raps|Hafer|Lavendel|Reben|Kakteen)"
  colour:
    names: [farbe, color, colour]
    values:
      - "{colour}"
      - "{colour}"
      - "{colour}"
      - "(hell|dunkel)(rot|blau|grün|grau|braun|gelb)"
  date:
    names: [datum, tag, date, day]
    values:
      - "<date>"
      - "<date>"
      - "(heute|morgen|übermorgen|nächsten <weekday>|nächste Woche)"
  time:
    names: [zeit, uhrzeit, zeitpunkt, time]
    values:
      - "<clock>"
      - "<clock>"
      - "<clock>"
      - "(morgen|heute|<weekday>) um <clock>"
  duration:
    names: [dauer, zeitraum, duration]
    values:
      - "<duration>"
      - "<duration>"
      - "<duration>"
      - "(eine Minute|eine Stunde|eine halbe Stunde|eine Viertelstunde|anderthalb Stunden)"
  title:
    names: [titel, lied, film, buch, album, playlist, title, song]
    values:
      - "<title>"
  genre:
    names: [genre, stil, musikrichtung]
    values:
      - "{genre}"
  organisation:
    names: [firma, unternehmen, marke, lieferant, company, organisation]
    values:
      - "{organisation}"
      - "{surname} (GmbH|AG|und Söhne|Logistik)"
  language:
    names: [sprache, language]
    values:
      - "<language>"
  message:
    names: [nachricht, text, notiz, ansage, inhalt, message, note]
    values:
      - "<clause>"
      - "<clause>"
      - "<small_talk>"
      - "<situation>"
      - "<everyday>"
  task:
    names: [aufgabe, erinnerung, task, reminder]
    values:
      - "((Müll|Altpapier) rausbringen|(Miete|Rechnung|Strom) bezahlen|(Blumen|Pflanzen) gießen|(Paket|Rezept|Kinder) abholen|(Fenster|Bad|Schuhe) putzen)"
      - "{first_name} (anrufen|abholen|besuchen)"
      - "{food} kaufen"
  code:
    names: [code, kennung, nummer, id, sku]
    values:
      - "<capital>[<capital>][-]{10..9999}"

lists:
  first_name: [Alexander, Ali, Amelie, Andrea, Andreas, Angelika, Anja, Anke, Anna, Anton, Axel, Ayşe,
    Barbara, Ben, Bernd, Birgit, Björn, Brigitte, Bärbel, Carsten, Charlotte, Christa, Christian, Clara,
    Claudia, Daniel, David, Dieter, Dirk, Doris, Elias, Elif, Elke, Emil, Emilia, Emma, Emre, Erika, Eva,
    Fabian, Fatma, Felix, Finn, Florian, Frank, Franz, Franziska, Frieda, Gabi, Georg, Gerd, Gisela, Greta,
    Günter, Hanna, Hans, Heike, Heinz, Helga, Henrik, Holger, Horst, Ida, Ines, Ingrid, Jakob, Jan, Jana,
    Jens, Joachim, Johanna, Jonas, Julia, Jutta, Jörg, Jürgen, Kai, Karin, Karl, Katharina, Katja, Kerstin,
    Klaus, Lara, Lars, Laura, Lea, Lena, Leon, Leonie, Lina, Lisa, Luca, Luise, Lukas, Manfred, Maria, Marie,
    Markus, Martin, Martina, Mats, Matthias, Max, Mehmet, Melanie, Mia, Michael, Milan, Monika, Moritz,
    Nadine, Nele, Nicole, Niklas, Nina, Noah, Olga, Oliver, Oskar, Otto, Paul, Paula, Peter, Petra, Philipp,
    Piotr, Rainer, Ralf, Renate, Rolf, Sabine, Sandra, Sarah, Sebastian, Silke, Simon, Sophie, Stefan,
    Susanne, Sven, Tanja, Theo, Thomas, Tim, Tobias, Ulrich, Ursula, Ute, Uwe, Vanessa, Volker, Werner,
    Wolfgang, Yusuf]
  surname: [Albrecht, Arnold, Bauer, Baumann, Beck, Becker, Berger, Brandt, Braun, Busch, Böhm, Demir,
    Dietrich, Engel, Fischer, Frank, Friedrich, Fuchs, Graf, Groß, Gruber, Günther, Haas, Hahn, Hartmann,
    Herrmann, Hoffmann, Horn, Huber, Jung, Jäger, Kaiser, Kaya, Keller, Klein, Koch, Kowalski, Krause, Krüger,
    Kuhn, Köhler, König, Lang, Lehmann, Lorenz, Ludwig, Maier, Meyer, Möller, Müller, Neumann, Nguyen, Nowak,
    Otto, Peters, Pohl, Richter, Roth, Sauer, Schmidt, Schmitz, Schneider, Scholz, Schröder, Schubert, Schulz,
    Schuster, Schwarz, Schäfer, Seidel, Sommer, Stein, Vogel, Voigt, Wagner, Walter, Weber, Weiß, Werner,
    Winkler, Wolf, Yilmaz, Ziegler, Zimmermann]
  role: [Anwalt, Apotheker, Arzt, Bauer, Bäcker, Elektriker, Fahrer, Friseur, Gärtner, Hausmeister, Ingenieur,
    Kellner, Koch, Kollege, Lehrer, Maler, Mechaniker, Meister, Pfleger, Pförtner, Postbote, Praktikant,
    Schichtleiter, Techniker, Trainer, Verkäufer]
  city: [Aachen, Amsterdam, Athen, Augsburg, Bamberg, Barcelona, Basel, Berlin, Bern, Bielefeld, Bochum, Bonn,
    Bozen, Braunschweig, Bremen, Brüssel, Budapest, Chemnitz, Chicago, Cottbus, Darmstadt, Dortmund, Dresden,
    Dublin, Duisburg, Düsseldorf, Erfurt, Essen, Flensburg, Frankfurt, Freiburg, Genf, Graz, Göttingen, Halle,
    Hamburg, Hannover, Heidelberg, Innsbruck, Istanbul, Jena, Kairo, Karlsruhe, Kassel, Kiel, Klagenfurt,
    Koblenz, Konstanz, Kopenhagen, Köln, Leipzig, Linz, Lissabon, London, Luzern, Lübeck, Madrid, Magdeburg,
    Mailand, Mainz, Mannheim, Moskau, München, Münster, New York, Nürnberg, Oldenburg, Oslo, Osnabrück, Paris,
    Passau, Peking, Potsdam, Prag, Regensburg, Rom, Rostock, Saarbrücken, Salzburg, Schwerin, St. Gallen,
    Stockholm, Straßburg, Stuttgart, Sydney, Tokio, Trier, Tübingen, Ulm, Venedig, Warschau, Weimar, Wien,
    Wiesbaden, Wuppertal, Würzburg, Zürich]
  country: [Argentinien, Australien, Belgien, Brasilien, Bulgarien, Chile, China, Deutschland, Dänemark,
    England, Estland, Finnland, Frankreich, Griechenland, Indien, Indonesien, Irland, Island, Israel, Italien,
    Japan, Kanada, Kenia, Kolumbien, Kroatien, Kuba, Lettland, Litauen, Luxemburg, Marokko, Mexiko,
    Neuseeland, Nigeria, Norwegen, Peru, Polen, Portugal, Rumänien, Russland, Schottland, Schweden, Serbien,
    Slowenien, Spanien, Südafrika, Südkorea, Thailand, Tschechien, Tunesien, Ungarn, Vietnam, Ägypten,
    Österreich]
  region: [Baden-Württemberg, Bayern, Brandenburg, Franken, Graubünden, Hessen, Kärnten,
    Mecklenburg-Vorpommern, Niedersachsen, Nordrhein-Westfalen, Ostfriesland, Rheinland-Pfalz, Sachsen,
    Sachsen-Anhalt, Schleswig-Holstein, Schwaben, Südtirol, Thüringen, Tirol, Vorarlberg]
  room: [Abstellraum, Arbeitszimmer, Bad, Badezimmer, Balkon, Büro, Dachboden, Diele, Esszimmer, Flur, Garage,
    Garten, Gästezimmer, Keller, Kinderzimmer, Küche, Schlafzimmer, Speisekammer, Terrasse, Toilette,
    Treppenhaus, Waschküche, Werkstatt, Wintergarten, Wohnzimmer]
  facility: [Apotheke, Archiv, Aufzug, Ausgang, Besprechungsraum, Buchhaltung, Eingang, Empfang, Gewächshaus,
    Intensivstation, Kantine, Kühlraum, Labor, Lackiererei, Laderampe, Lager, Lobby, Montage, Notaufnahme,
    Packstation, Parkplatz, Pausenraum, Poststelle, Radiologie, Scheune, Serverraum, Stall, Versand,
    Wareneingang, Wartezimmer, Wäscherei]
  furniture: [Arbeitsplatte, Bank, Bett, Couchtisch, Esstisch, Fensterbank, Garderobe, Hocker, Kommode,
    Nachttisch, Regal, Schrank, Schreibtisch, Schublade, Sessel, Sofa, Spüle, Stuhl, Teppich, Theke, Tisch,
    Werkbank]
  item: [Ball, Batterien, Besen, Bettwäsche, Blutprobe, Bohrer, Brief, Brille, Buch, Decke, Eimer,
    Fernbedienung, Flasche, Gabel, Geldbeutel, Gießkanne, Glas, Hammer, Handschuhe, Handtuch, Handy, Helm,
    Jacke, Kerze, Kissen, Kiste, Klebeband, Koffer, Kopfhörer, Ladekabel, Laptop, Löffel, Messer, Muttern,
    Mütze, Ordner, Paket, Palette, Pfanne, Pflaster, Regenschirm, Rucksack, Schere, Schlüssel, Schrauben,
    Schraubenzieher, Schuhe, Schwamm, Schüssel, Seife, Socken, Spritzen, Stift, Tablett, Tasche, Taschenlampe,
    Taschentücher, Tasse, Teller, Topf, Unterlagen, Verbandskasten, Würfel, Zahnbürste, Zange, Zeitung]
  device: [Backofen, Beamer, Deckenlicht, Drucker, Fernseher, Förderband, Heizung, Herd, Kaffeemaschine,
    Kamera, Klimaanlage, Kühlschrank, Lampe, Lautsprecher, Mikrowelle, Mixer, Pumpe, Radio, Router,
    Spülmaschine, Staubsauger, Steckdose, Stehlampe, Toaster, Trockner, Ventilator, Waschmaschine,
    Wasserkocher]
  food: [Bananen, Birnen, Bohnen, Bratwurst, Brokkoli, Brot, Brötchen, Butter, Eier, Erbsen, Erdbeeren,
    Gulasch, Gurken, Hackfleisch, Haferflocken, Hefe, Honig, Hähnchen, Joghurt, Karotten, Kartoffeln, Kekse,
    Kirschen, Knoblauch, Knödel, Kuchen, Käse, Kürbis, Lachs, Lasagne, Lauch, Linsen, Mandeln, Mehl, Müsli,
    Nudeln, Nüsse, Paprika, Pfannkuchen, Pfeffer, Pilze, Pizza, Pommes, Quark, Reis, Sahne, Salat, Salz,
    Sauerkraut, Schinken, Schnitzel, Schokolade, Spargel, Spinat, Spätzle, Suppe, Tofu, Tomaten, Zitronen,
    Zucker, Zwiebeln, Äpfel, Öl]
  drink: [Apfelsaft, Apfelschorle, Bier, Cappuccino, Cola, Espresso, Glühwein, Hafermilch, Kaffee, Kakao,
    Kräutertee, Limonade, Milch, Milchkaffee, Orangensaft, Radler, Rotwein, Sekt, Sprudel, Tee, Wasser,
    Weißwein]
  colour: [beige, blau, braun, gelb, gold, grau, grün, lila, orange, pink, rosa, rot, schwarz, silber, türkis,
    violett, warmweiß, weiß]
  genre: [Blues, Deutschrap, Hip-Hop, Jazz, Kinderlieder, Klassik, Metal, Oper, Pop, Punk, Reggae, Rock,
    Schlager, Soul, Techno, Volksmusik]
  organisation: [Adidas, Aldi, Allianz, Amazon, Bayer, BMW, Bosch, DHL, Edeka, Google, Ikea, Lidl, Lufthansa,
    Miele, Migros, Rewe, SAP, Siemens, Telekom, Volkswagen]
