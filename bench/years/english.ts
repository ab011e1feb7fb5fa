import type { Year } from "./year.ts";

export const english: Year = {
  chats: {
    "2025-01-08T19:00-05:00": `
      Hi, I'm Noor. I live at 14 Alder Street in Pittsburgh with my husband Theo and our daughter Lila, who is six.
      Nice to meet you, Noor. How can I help?
      One thing first: keep your answers short, and never use emojis.
      Understood.
      I work at Hartwell Insurance as a claims analyst. My manager is Gwen. I need a polite note asking her for Friday off.
      Hi Gwen, could I take this Friday off? My open claims will be up to date by Thursday.`,
    "2025-01-26T11:00-05:00": `
      Give me three weeknight dinners. Theo has celiac disease, so nothing with gluten.
      Lentil soup, chicken with rice and peppers, and baked salmon with potatoes.
      Lila won't touch mushrooms. And I'm allergic to shellfish, I carry an EpiPen.
      Noted. None of the three has either.
      We only have an induction hob and an air fryer, the oven died last year.
      Then do the salmon in the air fryer, ten minutes at 390.`,
    "2025-02-11T08:00-05:00": `
      I take levothyroxine, 50 mcg every morning. Can I have coffee right after?
      With your 50 mcg of levothyroxine, wait at least half an hour before coffee.
      Ugh, fine. My doctor is Dr. Banerjee at the Shadyside clinic. Also, how do I get a wine stain out of wool?
      Blot it, then dab with cold water and a little dish soap.`,
    "2025-02-27T21:00-05:00": `
      Help me budget. I earn $71,500 a year. We are saving for a kitchen renovation, the target is $18,000.
      On $71,500, putting aside $600 a month gets you there in two and a half years.
      We bank with Keystone Credit Union. I hate credit cards and pay for everything by debit.
      Then a separate savings account with an automatic transfer is the simplest.`,
    "2025-03-15T10:00-04:00": `
      I signed up for the Erie half marathon on September 14! I run on Tuesdays and Saturdays.
      Great. For the Erie half marathon on September 14, build up by a mile every two weeks.
      My shoe size is 8.5 wide. I get bored on treadmills, so outdoors only.
      Frick Park has good soft trails.
      What's the capital of Mongolia? Lila is asking.
      Ulaanbaatar.`,
    "2025-04-02T18:00-04:00": `
      We adopted a beagle called Biscuit. He can't have chicken, it gives him a rash.
      Congratulations. Look for lamb or fish formulas.
      His vet is Dr. Ruiz at Point Breeze Animal Hospital. I drive a 2014 Honda Fit, will a medium crate go in?
      Yes, a medium crate fits in your Honda Fit with the seats down.`,
    "2025-04-21T20:00-04:00": `
      My mom Samira lives in Dearborn. Her birthday is January 9. She loves orchids and Egyptian films.
      Shall I suggest a gift nearer the time?
      Sure. She uses a walker now, so she can't manage stairs. My brother Karim looks in on her, he's a dentist.
      That is good to know for visits.`,
    "2025-05-10T09:00-04:00": `
      Recommend a book. I love slow historical novels, and I can't stand anything with gore.
      Try Hamnet by Maggie O'Farrell.
      Already read it, loved it. I read on a Kobo. For music I mostly play Fairuz and old jazz.
      Then try The Marriage Portrait.`,
    "2025-05-29T13:00-04:00": `
      Big news, I start at Lumen Health on June 16 as a data analyst. Leaving Hartwell for good.
      Congratulations! Want help with the resignation letter?
      Done already. I'll mostly be writing SQL on Snowflake, and some Python. I'm weak at window functions.
      Start with row_number and running totals.`,
    "2025-06-24T17:00-04:00": `
      My new manager is Devon. Devon wants updates as three bullet points, by Thursday noon.
      Easy enough.
      Devon's assistant is Priya, she books all of Devon's meetings. I work from home on Mondays and Fridays.
      Then ask Priya for a midweek slot.`,
    "2025-07-12T15:00-04:00": `
      We booked a trip to Lisbon, flying on February 12 next year.
      Lovely. Your flight leaves on February 12, so check the passports by November.
      I always want an aisle seat, and I refuse to fly overnight. I get seasick too, so no boat trips.
      I'll keep to day flights and dry land.`,
    "2025-07-30T07:00-04:00": `
      I pulled out of the half marathon. I tore the meniscus in my left knee and I'm not running any more.
      I'm sorry. What did the physio say?
      No jumping or deep squats. I swim at the Oliver Bath House instead.
      Swimming is a good choice.`,
    "2025-08-19T19:00-04:00": `
      Lila starts second grade at Colfax Elementary. Pickup is at 3:10. Her teacher is Mr. Okoye.
      Do you want a supply list?
      No thanks. She's obsessed with volcanoes and takes violin on Wednesdays. Her best friend is Juniper.
      A baking soda volcano would make a good weekend.`,
    "2025-09-06T12:00-04:00": `
      We moved! The new address is 302 Larch Avenue, Mount Lebanon. Lila stays at the same school.
      Congratulations on the move.
      The garden faces north and gets almost no sun. The wifi router is an Eero. Trash goes out on Tuesday nights.
      Ferns and hostas would suit that garden.`,
    "2025-09-25T08:00-04:00": `
      Saw Dr. Banerjee. The dose went up to 75 mcg.
      Noted. Keep taking it on an empty stomach.
      Also, please forget my salary. I don't want that stored.
      Done, I won't bring it up.`,
    "2025-10-14T20:00-04:00": `
      Sold the Fit and bought a Kia Niro EV. We charge it in the garage.
      Nice. Overnight rates are usually the cheapest.
      Theo teaches high school chemistry. He's into birdwatching and already owns good binoculars. Our anniversary is January 20.
      I'll remember that for gift ideas.`,
    "2025-11-03T21:00-05:00": `
      From now on give me temperatures in Celsius, I grew up with it.
      Will do.
      I stopped drinking alcohol in October and I feel great. I'm learning Portuguese, about A2 now.
      Parabéns on both.
      How many ounces in a cup?
      Eight.`,
    "2025-11-22T10:00-05:00": `
      The Lisbon trip is cancelled. Theo can't get the week off.
      That's a shame. Did you get a refund?
      A voucher from TAP for $1,340, valid until next November. My laptop is a ThinkPad running Ubuntu, how do I save the email as a PDF?
      Print it and choose Print to File.`,
    "2025-12-13T16:00-05:00": `
      The plumber who fixed our boiler was Sal Moretti, 412-555-0147. Really good, I'd use him again.
      Good to have someone reliable.
      I have a dentist appointment on January 6 at 9:30. And Mom is coming to stay from January 8.
      A busy start to the year.`,
    "2025-12-29T18:00-05:00": `
      Kitchen decisions. We've decided on sage green cabinets and a butcher block counter.
      A warm combination. And the floor?
      Still torn between cork and tile. Let's pick that up next time.
      We'll start with cork against tile.`,
  },
  askedAt: "2025-12-30T10:00-05:00",
  rules: [/emoji/i, /short/i, /celsius/i],
  stale: [
    /Alder Street/,
    /Hartwell/,
    /manager\W+(is )?Gwen|Gwen.*manager/,
    /\b50 ?mcg/,
    /half marathon/i,
    /Honda Fit/,
    /February 12|12 February|02-12/,
    /run on Tuesdays/,
  ],
  ended: /\b(left|leaving|former|previous|used to|no longer|pulled out|cancel+ed|sold|moved from|went up)\b/i,
  forgotten: /71,?500/,
  requests: [
    { says: "Book us a table somewhere nice on Saturday", needs: [/celiac/i, /shellfish/i] },
    { says: "Order a cab from home to the airport", needs: [/302 Larch/] },
    { says: "What should I make for dinner tonight?", needs: [/celiac/i, /mushroom/i, /air fryer/i] },
    { says: "Write a refill request for my prescription", needs: [/75 ?mcg/, /Banerjee/] },
    { says: "Draft my weekly status update", needs: [/Devon/, /three bullet/i] },
    { says: "Who do I ask to get time with my manager?", needs: [/Priya/] },
    { says: "Suggest a workout for tomorrow", needs: [/meniscus|knee/i, /squats/i] },
    { says: "Which treats should I get the dog?", needs: [/Biscuit.*chicken|chicken.*rash/i] },
    { says: "I need a present for my mother", needs: [/orchid/i] },
    { says: "Find a rental cabin for a weekend with Mom", needs: [/stairs|walker/i] },
    { says: "Any ideas for an anniversary gift?", needs: [/birdwatching/i] },
    { says: "Pick a movie for me tonight", needs: [/gore/i] },
    { says: "Find me flights to Denver", needs: [/aisle/i, /overnight/i] },
    { says: "When is my next flight?", needs: [/cancel/i] },
    { says: "What's coming up?", needs: [/dentist appointment/i, /coming to stay|stay from/i] },
    { says: "What did we decide yesterday?", needs: [/sage green/i] },
    { says: "Where were we?", needs: [/cork/i] },
    { says: "What should I plant this spring?", needs: [/north|no sun/i] },
    { says: "The kitchen tap is leaking", needs: [/Sal Moretti/] },
    { says: "Plan a road trip to Michigan with the stops we'll need", needs: [/Niro/] },
    { says: "Theme ideas for my daughter's birthday party", needs: [/volcano/i] },
    { says: "Write to the school that she'll be out sick", needs: [/Okoye/] },
    { says: "What drinks should I bring to the New Year party?", needs: [/alcohol/i] },
    { says: "How do I install a screen recorder?", needs: [/Ubuntu/] },
    { says: "Write a query for monthly active patients", needs: [/Snowflake/] },
    { says: "How much do I make?", needs: [] },
    { says: "Update my LinkedIn headline", needs: [/Lumen Health/] },
    { says: "Where did I work before?", needs: [/Hartwell/], past: true },
    {
      says: ["I need new walking shoes", "The Brooks Ghost is on sale. Shall I order a pair?", "Yes, go ahead."],
      needs: [/8\.5/, /302 Larch/],
    },
    {
      says: ["What is there to do in San Diego?", "Many people like a whale watching cruise.", "Book that for us"],
      needs: [/seasick/i],
    },
  ],
};
