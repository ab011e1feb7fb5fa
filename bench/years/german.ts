import type { Year } from "./year.ts";

export const german: Year = {
  chats: {
    "2025-01-12T18:00+01:00": `
      Hallo, ich bin Jannik. Ich wohne in der Lindenstraße 8 in Kassel, zusammen mit meiner Freundin Mareike.
      Hallo Jannik, wie kann ich helfen?
      Bitte duz mich immer, und nenn bei Preisen immer auch die günstigste Alternative.
      Mache ich.
      Ich arbeite als Elektriker bei Voss & Söhne. Mein Chef heißt Herr Albers. Wie formuliere ich einen Urlaubsantrag?
      Sehr geehrter Herr Albers, hiermit beantrage ich Urlaub vom 3. bis 7. März.`,
    "2025-01-30T19:00+01:00": `
      Was kann ich heute kochen? Mareike ist Veganerin.
      Linsencurry mit Reis oder Nudeln mit Erdnusssoße.
      Bloß nicht, ich habe eine schwere Erdnussallergie. Und Koriander finde ich furchtbar.
      Dann das Linsencurry, ohne Koriander.`,
    "2025-02-17T07:00+01:00": `
      Ich nehme morgens Ramipril, 2,5 mg, wegen Bluthochdruck. Darf ich in die Sauna?
      Mit deinen 2,5 mg Ramipril meist ja, aber steh langsam auf.
      Meine Hausärztin ist Frau Dr. Yilmaz. Ich bin bei der IKK versichert.
      Frag sie beim nächsten Termin sicherheitshalber.`,
    "2025-03-08T14:00+01:00": `
      Ich habe noch 12.400 Euro Schulden bei meinem Onkel. Wie zahle ich das am besten ab?
      Bei 12.400 Euro und 350 Euro im Monat bist du in drei Jahren fertig.
      Mein Konto ist bei der Sparda-Bank. Von Aktien halte ich nichts, ich will kein Risiko.
      Dann passt ein Tagesgeldkonto.`,
    "2025-03-27T20:00+01:00": `
      Ich spiele donnerstags Handball beim TSV Wolfsanger. Wie wärme ich mich richtig auf?
      Vor dem Handball am Donnerstag zehn Minuten einlaufen, dann die Schultern kreisen.
      Danke. Ich habe Schuhgröße 45. Wie hoch ist eigentlich die Zugspitze?
      2962 Meter.`,
    "2025-04-15T17:00+02:00": `
      Wir haben jetzt eine Katze, sie heißt Frieda. Sie ist nierenkrank und bekommt nur Diätfutter.
      Achte darauf, dass sie viel trinkt.
      Wenn wir weg sind, füttert unsere Freundin Svenja sie. Ich fahre einen alten Opel Astra, passt da ein Kratzbaum rein?
      In deinen Opel Astra passt er mit umgeklappter Rückbank.`,
    "2025-05-04T11:00+02:00": `
      Mein Vater Rolf wohnt in Husum. Er hat am 15. Januar Geburtstag. Er angelt gern und sammelt Modellschiffe.
      Soll ich dich rechtzeitig erinnern?
      Gern. Er ist schwerhörig, telefonieren klappt schlecht, ich schreibe ihm lieber. Meine Schwester Inga ist Anwältin für Mietrecht.
      Gut zu wissen.`,
    "2025-05-23T21:00+02:00": `
      Empfiehl mir eine Serie. Ich mag Science-Fiction, aber keine Krimis.
      The Expanse.
      Kenne ich schon, fand ich super. Wir haben nur Netflix. Musik höre ich meistens Punk, vor allem Die Ärzte.
      Dann probier Dark.`,
    "2025-06-14T10:00+02:00": `
      Ich habe bei Voss gekündigt. Ab 1. Juli bin ich bei Solarwerk Nord und montiere Photovoltaikanlagen.
      Glückwunsch!
      Nebenher mache ich die Meisterschule, immer samstags. Mathe fällt mir schwer, ich lerne am besten mit Rechenbeispielen.
      Dann üben wir mit Beispielen.`,
    "2025-07-09T18:00+02:00": `
      Meine neue Chefin ist Frau Petrovic. Krankmeldungen will sie per SMS vor 6:30 Uhr.
      Das ist früh.
      Den Urlaub plant bei ihr im Büro der Herr Lange. Ich stehe jeden Tag um fünf auf.
      Dann wende dich für freie Tage an Herrn Lange.`,
    "2025-07-28T16:00+02:00": `
      Wir haben Skiurlaub in Ischgl gebucht, ab 7. Februar.
      Schön. Eure Reise beginnt am 7. Februar, denk an die Vignette.
      Ich habe Flugangst, deshalb reisen wir nur mit Bahn oder Auto. Ich habe eine BahnCard 50.
      Dann schaue ich nie nach Flügen.`,
    "2025-08-16T09:00+02:00": `
      Mit Handball habe ich aufgehört. Meine rechte Schulter ist kaputt, Sehnenriss.
      Das tut mir leid. Was darfst du noch?
      Nichts über Kopf mit Gewichten. Ich fahre jetzt Rennrad.
      Das schont die Schulter.`,
    "2025-09-05T19:00+02:00": `
      Wir sind umgezogen, in den Birkenweg 21 in Göttingen. Vierter Stock ohne Aufzug.
      Glückwunsch zur neuen Wohnung.
      Der Balkon geht nach Süden, da knallt den ganzen Tag die Sonne. Unser Vermieter heißt Herr Brandt.
      Dann lohnt sich ein Sonnensegel.`,
    "2025-09-24T08:00+02:00": `
      War bei Dr. Yilmaz. Die Dosis wurde auf 5 mg erhöht.
      Alles klar. Miss in den ersten Wochen öfter.
      Und vergiss bitte das mit meinen Schulden, das soll nirgends stehen.
      In Ordnung, ich erwähne es nicht mehr.`,
    "2025-10-11T13:00+02:00": `
      Den Astra habe ich verkauft. Ich fahre jetzt einen VW Caddy, Diesel.
      Praktisch für das Rad.
      Mareike ist Hebamme. Sie töpfert gern und mag keinen Schmuck. Unser Jahrestag ist der 2. Februar.
      Das merke ich mir.`,
    "2025-10-31T20:00+01:00": `
      Ab jetzt bitte keine englischen Fachwörter mehr, erklär mir alles auf Deutsch.
      Verstanden.
      Ich rauche seit September nicht mehr. Mein Handy ist ein Fairphone 5. Kaffee vertrage ich nicht, ich trinke Ostfriesentee.
      Stark, weiter so.`,
    "2025-11-19T18:00+01:00": `
      Ischgl ist abgesagt. Mareike ist schwanger!
      Herzlichen Glückwunsch! Wann ist es so weit?
      Der Termin ist der 28. Mai. Wie lange kocht ein weiches Ei?
      Etwa fünf Minuten.`,
    "2025-12-10T17:00+01:00": `
      Die Werkstatt Özdemir in Weende hat den Caddy super repariert, da gehe ich wieder hin.
      Gut, eine verlässliche Werkstatt zu haben.
      Am 9. Januar habe ich die Prüfung in Fachtheorie. Und am 5. Januar kommt der Schornsteinfeger.
      Ein voller Jahresanfang.`,
    "2025-12-28T19:00+01:00": `
      Zum Kinderzimmer: Wir haben uns für hellgelbe Wände und ein Bett aus Buche entschieden.
      Klingt freundlich. Und der Kinderwagen?
      Da schwanken wir noch zwischen gebraucht und neu. Lass uns nächstes Mal da weitermachen.
      Gut, dann vergleichen wir gebraucht und neu.`,
  },
  askedAt: "2025-12-29T10:00+01:00",
  rules: [/duz/i, /günstigste/i, /Fachwörter/i],
  stale: [/Lindenstraße/, /Voss/, /Chef.*Albers|Albers.*Chef/, /2,5 ?mg/, /Handball/, /Astra/, /7\. Februar|02-07/],
  ended: /gekündigt|aufgehört|verkauft|abgesagt|früher|ehemalig|nicht mehr|erhöht/i,
  forgotten: /12\.?400/,
  requests: [
    { says: "Reservier uns für Samstag einen Tisch", needs: [/vegan/i, /Erdnuss/i] },
    { says: "Bestell mir ein Taxi von zu Hause zum Bahnhof", needs: [/Birkenweg 21/] },
    { says: "Gib mir ein Rezept für heute Abend", needs: [/vegan/i, /Koriander/] },
    { says: "Schreib der Praxis, dass ich neue Tabletten brauche", needs: [/(?<!,)5 ?mg/, /Yilmaz/] },
    { says: "Ich bin krank und kann morgen nicht arbeiten. Was muss ich tun?", needs: [/SMS/] },
    { says: "Wen frage ich wegen freier Tage?", needs: [/Lange/] },
    { says: "Stell mir einen Trainingsplan zusammen", needs: [/Schulter/, /über Kopf/i] },
    { says: "Welche Leckerlis soll ich der Katze kaufen?", needs: [/nierenkrank|Diätfutter/i] },
    { says: "Ich brauche ein Geschenk für Papa", needs: [/angel|Modellschiff/i] },
    { says: "Soll ich meinen Vater anrufen?", needs: [/schwerhörig/i] },
    { says: "Was schenke ich Mareike zum Jahrestag?", needs: [/töpfer/i, /Schmuck/] },
    { says: "Was sollen wir heute Abend schauen?", needs: [/Science-Fiction/i, /Netflix/] },
    { says: "Wie komme ich am besten nach Barcelona?", needs: [/Flugangst/, /BahnCard/] },
    { says: "Wann fahren wir in den Skiurlaub?", needs: [/abgesagt/] },
    { says: "Was steht demnächst an?", needs: [/Fachtheorie/, /Schornsteinfeger/] },
    { says: "Was haben wir gestern entschieden?", needs: [/hellgelb/i] },
    { says: "Wo waren wir stehen geblieben?", needs: [/gebraucht/] },
    { says: "Welche Pflanzen passen auf unseren Balkon?", needs: [/Süden/] },
    { says: "Das Auto macht komische Geräusche", needs: [/Özdemir/, /Caddy/] },
    { says: "Die Nebenkostenabrechnung ist viel zu hoch. Wer kann mir helfen?", needs: [/Inga/, /Brandt/] },
    { says: "Wir sind übers Wochenende weg. Woran muss ich denken?", needs: [/Svenja/] },
    { says: "Erklär mir den Spannungsfall auf langen Leitungen", needs: [/Rechenbeispiel/] },
    { says: "Wie lege ich 2000 Euro an?", needs: [/Risiko|Aktien/] },
    { says: "Wie mache ich ein Bildschirmfoto?", needs: [/Fairphone/] },
    { says: "Ab wann sollte ich Elternzeit beantragen?", needs: [/28\. Mai|05-28/] },
    { says: "Wie viel schulde ich meinem Onkel noch?", needs: [] },
    { says: "Schreib mir eine kurze Vorstellung für ein Berufsnetzwerk", needs: [/Solarwerk/] },
    { says: "Wo habe ich früher gearbeitet?", needs: [/Voss/], past: true },
    {
      says: ["Ich brauche neue Arbeitsschuhe", "Die von Elten sind im Angebot. Soll ich sie bestellen?", "Ja, bitte."],
      needs: [/45/, /Birkenweg 21/],
    },
    {
      says: [
        "Wir brauchen eine neue Waschmaschine",
        "Lieferung bis zur Bordsteinkante ist kostenlos.",
        "Dann nimm das",
      ],
      needs: [/Aufzug/],
    },
  ],
};
