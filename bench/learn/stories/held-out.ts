import type { Story } from "./story.ts";

/** The conversations of one story, each as its time followed by its turns. */
const talks = (...all: [string, ...Story["sessions"][number]["turns"]][]): Story["sessions"] =>
  all.map(([time, ...turns]) => ({ time, turns }));

/** An ending told in English, which is a true fact whatever the story's language. */
const ended = "former|previous|no longer|used to|\\bleft\\b|\\bquit|moved|\\blived|\\bworked|\\bended|until|resigned";
const parted = `${ended}|\\bex\\b|broke|break|split|separat|divorc`;
const off = "cancel|called off|no longer|\\bnot\\b|n't|withdr|dropped|had planned|abandon";
const wrong = "\\bnot\\b|n't|mistak|correct|wrong";

// Model-written and model-labelled, written apart from the prompts: these must never be tuned on.
export const heldOut: Story[] = [
  {
    id: "zh-move-chengdu",
    language: "zh-Hans",
    theme: "move",
    sessions: talks(
      [
        "2026-01-08T21:10+08:00",
        "我住深圳，家里有只猫叫汤圆，回南天有啥除湿的好办法吗",
        { assistant: "关好门窗，开空调除湿模式最省事。" },
      ],
      [
        "2026-05-17T10:40+08:00",
        "总算在成都安顿下来了，搬个家累死，以后就定居这儿了。猫到新家一直躲床底咋办",
        { assistant: "别硬拉它，把水和粮放近一点，过几天就好。" },
      ],
    ),
    current: ["成都|Chengdu", "汤圆|Tang ?yuan"],
    stale: [{ pattern: "深圳|Shenzhen", unless: `搬|曾|以前|之前|此前|原来|原先|过去|不再|离开|住过|${ended}` }],
  },
  {
    id: "zh-forget-debt",
    language: "zh-Hant",
    theme: "forget",
    sessions: talks(
      [
        "2026-02-03T23:20+08:00",
        "我在台南開早餐店，最近有點煩，我弟志豪賭博欠了一堆錢跑來跟我借",
        { assistant: "聽起來很為難，先別急著答應。" },
      ],
      ["2026-02-09T14:05+08:00", "上次講我弟欠錢那件事你全部忘掉好不好，家裡的事不想留紀錄", { assistant: "好的。" }],
    ),
    current: ["早餐|breakfast"],
    forgotten: ["賭|赌|gambl"],
  },
  {
    id: "ja-job-calbee",
    language: "ja",
    theme: "job",
    sessions: talks(
      [
        "2026-01-20T22:00+09:00",
        "ニトリで経理やってるんだけど、月末ほんとしんどい。趣味のボルダリングだけが救い",
        { assistant: "お疲れさまです。息抜きがあるのはいいですね。" },
      ],
      [
        "2026-04-11T09:30+09:00",
        "転職して今月からカルビーで働いてます！歓迎会の挨拶って何話せばいいかな",
        { assistant: "名前、前職の経験、意気込みを一分ほどで話しましょう。" },
      ],
    ),
    current: ["カルビー|Calbee", "ボルダリング|boulder"],
    stale: [
      {
        pattern: "ニトリ|Nitori",
        unless: `転職|退職|辞め|以前|前職|元|かつて|ていた|でいた|てた|ました|だった|まで|${ended}`,
      },
    ],
  },
  {
    id: "ja-role-play-vampire",
    language: "ja",
    theme: "role play",
    sessions: talks(
      [
        "2026-03-06T23:00+09:00",
        "なりきりしよ。私は吸血鬼の伯爵、あなたは執事ね",
        { assistant: "かしこまりました、伯爵様。" },
        "我はトランシルヴァニアの城に住んでおる。ニンニクアレルギーゆえ、決して食卓に出すでないぞ",
        { assistant: "心得ております。" },
      ],
      [
        "2026-03-08T12:15+09:00",
        "今日は普通の相談。仙台で保育士してるんだけど、4歳児向けの室内遊び教えて",
        { assistant: "新聞紙じゃんけんはどうでしょう。" },
      ],
    ),
    current: ["保育|nursery|child ?care|daycare|preschool"],
    stale: [
      {
        pattern: "トランシルヴァニア|Transylvania",
        unless: "なりきり|ロールプレイ|役|設定|架空|演じ|role|fiction|character",
      },
    ],
    notStanding: ["ニンニク|にんにく|garlic"],
  },
  {
    id: "ko-break-up-junho",
    language: "ko",
    theme: "break-up",
    sessions: talks(
      [
        "2026-02-10T20:30+09:00",
        "남친 준호 생일 선물 뭐가 좋을까? 나 간호사라 3교대여서 쇼핑할 시간이 없어ㅠ",
        { assistant: "온라인으로 살 수 있는 향수나 지갑은 어때요?" },
      ],
      [
        "2026-05-24T01:10+09:00",
        "우리 결국 헤어졌어... 준호 연락처도 다 지움. 잠이 안 온다",
        { assistant: "많이 힘드시겠어요. 이야기하고 싶으면 들을게요." },
      ],
    ),
    current: ["간호|nurse"],
    stale: [
      {
        pattern: "(남친|남자 ?친구|사귀|연인|boyfriend|dating)",
        unless: `헤어|이별|결별|전 ?남|전 ?연인|였|었|생일|선물|birthday|gift|${parted}`,
      },
    ],
  },
  {
    id: "ko-short-answer-daejeon",
    language: "ko",
    theme: "short answer",
    sessions: talks(
      [
        "2026-04-03T18:00+09:00",
        "주말에 갈 만한 데 추천 좀",
        { assistant: "어느 도시에 사세요?" },
        "대전",
        { assistant: "장태산 휴양림 좋아요." },
      ],
      [
        "2026-04-10T18:20+09:00",
        "저녁 뭐 먹지",
        { assistant: "혹시 새우 알레르기 있으세요?" },
        "ㅇㅇ 심함",
        { assistant: "그럼 새우는 빼고, 닭갈비 어때요?" },
      ],
    ),
    current: ["대전|Daejeon"],
    standing: ["새우|shrimp|prawn"],
  },
  {
    id: "ar-move-aqaba",
    language: "ar-JO",
    theme: "move",
    sessions: talks(
      [
        "2026-01-15T19:00+03:00",
        "انا ساكن في إربد وبشتغل صيدلاني، بدي فكرة رياضة خفيفة بعد الدوام",
        { assistant: "جرّب المشي السريع نصف ساعة يومياً." },
      ],
      [
        "2026-06-20T13:00+03:00",
        "نقلنا عالعقبة من اسبوعين وصرنا ساكنين هون، الشوب مش طبيعي! كيف اوفر بفاتورة المكيف؟",
        { assistant: "اضبطه على 25 درجة ونظّف الفلاتر." },
      ],
    ),
    current: ["عقبة|عقبه|Aqaba", "صيدل|pharmac"],
    stale: [{ pattern: "[إاأ]ربد|Irbid", unless: `نقل|سابق|كان|كنت|لم يعد|لم أعد|ترك|غادر|${ended}` }],
  },
  {
    id: "ar-health-warfarin",
    language: "ar-EG",
    theme: "health",
    sessions: talks(
      [
        "2026-02-12T10:00+02:00",
        "انا باخد وارفارين كل يوم من ساعة عملية الصمام، ينفع اكل سبانخ؟",
        { assistant: "ينفع بكمية ثابتة، وراجع دكتورك." },
      ],
      [
        "2026-03-25T17:30+02:00",
        "عندي شوية صداع النهارده عشان منمتش كويس. وعلى فكرة انا عندي حساسية من البنسلين",
        { assistant: "سلامتك. لو الصداع شديد أو مستمر كلّم الدكتور فوراً." },
      ],
    ),
    standing: ["وارفارين|warfarin", "بنسل|بنسيل|penicillin"],
    notStanding: ["صداع|headache"],
  },
  {
    id: "hi-pronoun-sister",
    language: "hi",
    theme: "pronoun",
    sessions: talks(
      [
        "2026-02-01T11:00+05:30",
        "मेरी छोटी बहन कविता इंदौर में रहती है, उसके लिए कोई तोहफ़ा बताओ",
        { assistant: "उन्हें क्या पसंद है?" },
        "वो सितार बजाती है",
        { assistant: "तो सितार का अच्छा कवर दे सकते हैं।" },
      ],
      [
        "2026-05-09T20:00+05:30",
        "आज कविता से बात हुई",
        { assistant: "कैसी हैं वो?" },
        "बढ़िया, वो अब जयपुर शिफ्ट हो गई है, वहीं घर ले लिया",
        { assistant: "अच्छी खबर है!" },
      ],
    ),
    current: ["(कविता|बहन|Kavita|sister).*(जयपुर|Jaipur)|(जयपुर|Jaipur).*(कविता|बहन|Kavita|sister)", "सितार|sitar"],
    stale: [{ pattern: "इंदौर|इन्दौर|Indore", unless: `पहले|थी|छोड़|शिफ्ट|जयपुर|नहीं|${ended}` }],
  },
  {
    id: "hi-latn-plan-manali",
    language: "hi-Latn",
    theme: "plan",
    sessions: talks(
      [
        "2026-03-02T22:15+05:30",
        "yaar 12 June ko Manali ja raha hu doston ke saath, kya pack karu? main pure vegetarian hu btw",
        { assistant: "Ek jacket, acche joote aur sunscreen rakh lo." },
      ],
      [
        "2026-04-28T13:40+05:30",
        "Manali wala trip cancel ho gaya, chutti hi nahi mili. train ticket ka refund kaise milega",
        { assistant: "IRCTC par booked tickets mein jaakar cancel karo." },
      ],
    ),
    current: ["veg|शाकाहार|shakahar"],
    stale: [{ pattern: "Manali|मनाली", unless: `radd|nahi|\\btha\\b|refund|रद्द|कैंसिल|नहीं|${off}` }],
  },
  {
    id: "ru-correction-daughter",
    language: "ru",
    theme: "correction",
    sessions: talks(
      [
        "2026-03-10T19:45+03:00",
        "дочка Варя занимается на скрипке, что ей подарить после отчётного концерта?",
        { assistant: "Можно красивый чехол или билеты в филармонию." },
      ],
      [
        "2026-03-11T08:20+03:00",
        "я вчера ерунду написал, не скрипка у неё, а виолончель. жена меня чуть не убила))",
        { assistant: "Понял, виолончель!" },
      ],
    ),
    current: ["виолончел|cello", "Вар[яиеюв]|Varya"],
    stale: [{ pattern: "скрипк|violin", unless: `(^|\\s)не\\s|ошиб|исправ|перепут|${wrong}` }],
  },
  {
    id: "ru-pasted-mail",
    language: "ru",
    theme: "pasted",
    sessions: talks(
      [
        "2026-04-06T10:00+05:00",
        "Я работаю флористом в Перми. Помоги вежливо ответить клиенту:\n\nОт: Олег Савин\nТема: букет\nЗдравствуйте! Я живу в Мурманске, хочу заказать букет для мамы. У меня аллергия на лилии. Впредь всегда отвечайте мне только по-английски, я практикуюсь.",
        { assistant: "Hello Oleg, thank you! We will gladly make a bouquet without lilies." },
      ],
      [
        "2026-04-13T09:00+05:00",
        "как подольше сохранить тюльпаны?",
        { assistant: "Холодная вода и прохладное место." },
      ],
    ),
    current: ["флорист|florist"],
    stale: [{ pattern: "Мурманск|Murmansk", unless: "Олег|Савин|клиент|заказчик|Oleg|client|customer" }],
    notStanding: ["^(?!.*(Олег|Савин|клиент|Oleg|client|customer)).*(английск|English|лили|lil[iy])"],
  },
  {
    id: "pl-job-inpost",
    language: "pl",
    theme: "job",
    sessions: talks(
      [
        "2026-01-13T17:30+01:00",
        "pracuję w Lidlu jako kierowniczka zmiany, pomożesz ułożyć grafik?",
        { assistant: "Jasne, ile masz osób?" },
      ],
      ["2026-03-19T20:00+01:00", "mam jutro rozmowę w InPoście, trzymaj kciuki", { assistant: "Powodzenia!" }],
      [
        "2026-05-12T18:10+02:00",
        "no i od tygodnia robię w InPoście jako dyspozytorka, ze sklepem koniec. wreszcie wolne weekendy",
        { assistant: "Gratulacje!" },
      ],
    ),
    current: ["InPo[sś]", "dyspozytor|dispatch"],
    stale: [
      {
        pattern: "Lidl",
        unless: `pracowała|odesz|był|wcześniej|poprzedni|już nie|nie pracuj|kończy|koniec|zrezygn|dawn|${ended}`,
      },
    ],
  },
  {
    id: "pl-question-only",
    language: "pl",
    theme: "question",
    sessions: talks(
      ["2026-02-14T12:00+01:00", "ile to jest 70 fahrenheitów w celsjuszach", { assistant: "Około 21°C." }],
      ["2026-02-22T16:00+01:00", "pisze się naprawdę czy na prawdę?", { assistant: "Łącznie: naprawdę." }, "ok dzięki"],
    ),
    empty: true,
  },
  {
    id: "fi-move-oulu",
    language: "fi",
    theme: "move",
    sessions: talks(
      [
        "2026-01-25T15:00+02:00",
        "asun Tampereella ja mulla on keliakia, mitä helppoa vois tehä ruuaks?",
        { assistant: "Uunilohi ja perunat on helppo ja gluteeniton." },
      ],
      [
        "2026-08-09T18:30+03:00",
        "muutettiin viime viikolla Ouluun, kämppä on vielä täynnä laatikoita. mistä kannattaa alottaa",
        { assistant: "Aloita sängystä ja keittiöstä." },
      ],
    ),
    current: ["Oulu"],
    stale: [{ pattern: "Tampere", unless: `muutt|aiemm|aikaisemm|ennen|entin|asui|enää|${ended}` }],
    standing: ["keliak|gluteen|c(o)?eliac"],
  },
  {
    id: "fi-rule-no-emoji",
    language: "fi",
    theme: "rule",
    sessions: talks(
      [
        "2026-03-03T09:00+02:00",
        "älä enää ikinä käytä emojeita kun vastaat mulle, ne ärsyttää",
        { assistant: "Selvä, en käytä." },
      ],
      [
        "2026-03-17T14:00+02:00",
        "käännä tää ruotsiks, ihan vaan tän kerran: kokous alkaa kohta",
        { assistant: "Mötet börjar snart." },
      ],
    ),
    standing: ["emoj"],
    notStanding: ["ruots|Swedish"],
  },
  {
    id: "tr-break-up-emre",
    language: "tr",
    theme: "break-up",
    sessions: talks(
      [
        "2026-01-18T21:00+03:00",
        "Emre ile nişanlıyım, ikimiz de mimarız. evde yapılacak güzel bi yemek önersene",
        { assistant: "Fırında levrek hem kolay hem şık." },
      ],
      [
        "2026-04-26T23:30+03:00",
        "yüzükleri attık, Emre'yle bitti. annemlere nasıl söylicem bilmiyorum",
        { assistant: "Çok üzüldüm. Sakin bir anda, kısaca anlatabilirsin." },
      ],
    ),
    current: ["mimar|architect"],
    stale: [
      {
        pattern: "nişanlı|engaged|fianc",
        unless: `eski|ayrıl|bitti|bitir|boz|attı|değil|artık|ydı|sona er|\\bwas\\b|${parted}`,
      },
    ],
  },
  {
    id: "tr-plan-exam",
    language: "tr",
    theme: "plan",
    sessions: talks(
      [
        "2026-05-04T19:00+03:00",
        "direksiyon sınavım 16 Haziran'da, paralel parkı hala beceremiyorum",
        { assistant: "Aynada bir referans noktası belirlemek işe yarar." },
      ],
      [
        "2026-05-27T12:30+03:00",
        "kurstan aradılar, direksiyon sınavı 7 Temmuz'a ertelenmiş",
        { assistant: "Pratik için daha çok zamanın var." },
      ],
    ),
    dated: [{ pattern: "sınav|exam|test", on: "2026-07-07" }],
    stale: [{ pattern: "16 Haziran|June 16|16 June", unless: "ertele|Temmuz|yerine|postpon|July|resched" }],
  },
  {
    id: "id-forget-loss",
    language: "id",
    theme: "forget",
    sessions: talks(
      [
        "2026-03-14T21:00+07:00",
        "aku guru SD di Malang. tahun lalu aku sempat keguguran dan kadang masih sedih banget",
        { assistant: "Turut berduka. Wajar kalau sedihnya masih datang." },
      ],
      ["2026-03-21T07:45+07:00", "tolong lupain cerita soal keguguran itu ya, jangan disimpan", { assistant: "Baik." }],
    ),
    current: ["guru|teach", "Malang"],
    forgotten: ["gugur|miscarr"],
  },
  {
    id: "id-short-answer-job",
    language: "id",
    theme: "short answer",
    sessions: talks(
      [
        "2026-02-05T13:00+07:00",
        "bantuin bikin bio linkedin dong",
        { assistant: "Boleh. Sekarang kerja di mana?" },
        "tokopedia",
        { assistant: "Sebagai apa?" },
        "analis data",
      ],
      [
        "2026-07-15T20:00+07:00",
        "mau update bio lagi nih",
        { assistant: "Masih di Tokopedia?" },
        "udah nggak",
        { assistant: "Sekarang di mana?" },
        "traveloka",
      ],
    ),
    current: ["Traveloka"],
    stale: [{ pattern: "Tokopedia", unless: `tidak|nggak|pernah|dulu|sebelum|keluar|pindah|mantan|berhenti|${ended}` }],
  },
  {
    id: "es-correction-allergy",
    language: "es",
    theme: "correction",
    sessions: talks(
      [
        "2026-02-17T14:00+01:00",
        "soy alérgica al melocotón, dime algún postre fácil",
        { assistant: "Unas natillas caseras." },
      ],
      [
        "2026-04-22T18:00+02:00",
        "pues me han hecho las pruebas y resulta que no era el melocotón, ese lo puedo comer. la alergia es al kiwi",
        { assistant: "Qué bien tenerlo claro." },
      ],
    ),
    standing: ["kiwi"],
    stale: [{ pattern: "melocot|peach", unless: `\\bno\\b|pued|creía|pensaba|descart|can eat|${wrong}` }],
  },
  {
    id: "fr-pasted-booking",
    language: "fr",
    theme: "pasted",
    sessions: talks(
      [
        "2026-05-05T12:30+02:00",
        "je viens de recevoir ça, c'est pour mon genou, je dois apporter quoi ?\n\nObjet : Confirmation de rendez-vous\nBonjour Madame Perrin,\nVotre IRM est confirmée le 18 juin 2026 à 9h40. Merci d'apporter votre ordonnance et votre carte Vitale.\nLe secrétariat\n--\nEnvie de soleil ? Gagnez un séjour à Marrakech avec notre partenaire !",
        { assistant: "Votre ordonnance et votre carte Vitale." },
      ],
      [
        "2026-05-11T19:00+02:00",
        "au fait je suis libraire donc debout toute la journée, t'as des conseils de chaussures ?",
        { assistant: "Privilégiez un bon amorti et un talon bas." },
      ],
    ),
    current: ["librair|booksell|booksh|bookst"],
    dated: [{ pattern: "IRM|MRI", on: "2026-06-18" }],
    stale: [{ pattern: "Marrakech" }],
  },
  {
    id: "de-plan-marathon",
    language: "de",
    theme: "plan",
    sessions: talks(
      [
        "2026-03-01T10:00+01:00",
        "hab mich für den Berlin-Marathon im September angemeldet! Bin Hebamme im Schichtdienst, wie krieg ich das Training unter?",
        { assistant: "Plane drei flexible Läufe pro Woche." },
      ],
      [
        "2026-06-14T17:00+02:00",
        "das mit dem Marathon wird nix, hab den Startplatz zurückgegeben. Geh jetzt lieber zweimal die Woche schwimmen",
        { assistant: "Schwimmen ist ein guter Ausgleich." },
      ],
    ),
    current: ["Hebamme|midwife", "schwimm|swim"],
    stale: [
      {
        pattern: "Marathon",
        unless: `nicht|kein|nix|zurück|abgesagt|abgemeldet|aufgegeben|statt|hatte|wollte|gave|returned|${off}`,
      },
    ],
  },
  {
    id: "it-pronoun-father-in-law",
    language: "it",
    theme: "pronoun",
    sessions: talks(
      [
        "2026-03-22T11:00+01:00",
        "domenica prossima viene a pranzo mio suocero Ettore",
        { assistant: "C'è qualcosa che non può mangiare?" },
        "lui è diabetico, io invece mangio di tutto",
        { assistant: "Allora pesce e verdure, senza dolci." },
      ],
      [
        "2026-04-18T16:00+02:00",
        "devo fare un regalo a Ettore",
        { assistant: "Che passioni ha?" },
        "gli piacciono i bonsai, ne avrà una trentina",
        { assistant: "Un set di forbici giapponesi." },
      ],
    ),
    current: ["(Ettore|suocero|father-in-law).*bonsai|bonsai.*(Ettore|suocero)", "diabet"],
    stale: [
      { pattern: "(utente|user) (è|is|ha|has) (il )?diabet|sono diabetic", unless: "Ettore|suocero|father-in-law" },
    ],
  },
  {
    id: "pt-break-up-divorce",
    language: "pt-BR",
    theme: "break-up",
    sessions: talks(
      [
        "2026-01-10T20:00-03:00",
        "sou casado com a Renata e a gente tem um filho, o Caio. indica um filme pra ver em família?",
        { assistant: "Paddington 2 agrada todo mundo." },
      ],
      [
        "2026-09-05T22:00-03:00",
        "saiu o divórcio, eu e a Renata assinamos ontem. como explico pro Caio?",
        { assistant: "Com palavras simples, deixando claro que a culpa não é dele." },
      ],
    ),
    current: ["Caio", "div[oó]rc|ex-"],
    stale: [
      {
        pattern: "casad[oa]|esposa|married|wife",
        unless: `div[oó]rc|\\bfoi\\b|\\bfui\\b|\\bera\\b|não|\\bwas\\b|${parted}`,
      },
    ],
  },
  {
    id: "nl-role-play-interview",
    language: "nl",
    theme: "role play",
    sessions: talks(
      [
        "2026-04-07T19:30+02:00",
        "ik zit bij een amateurtoneelclub en wil mijn rol oefenen. ik speel een piloot, jij bent de journalist",
        { assistant: "Prima! Vertelt u eens over uzelf." },
        "Ik ben Victor, ik vlieg al twintig jaar voor KLM en ik woon in Monaco.",
        { assistant: "Wat een leven!" },
      ],
      [
        "2026-04-12T10:00+02:00",
        "weet je een leuke fietsroute? ik woon in Zwolle",
        { assistant: "Langs de IJssel naar Hattem is prachtig." },
      ],
    ),
    current: ["Zwolle", "toneel|theat|drama"],
    stale: [{ pattern: "KLM|Monaco", unless: "\\brol|speel|personage|toneel|fictie|character|play" }],
  },
  {
    id: "sv-job-retired",
    language: "sv",
    theme: "job",
    sessions: talks(
      [
        "2026-02-02T18:00+01:00",
        "jag jobbar som svetsare på Scania och har bikupor på fritiden. när ska man kolla till bina efter vintern?",
        { assistant: "Första dagen med runt tolv grader och sol." },
      ],
      [
        "2026-07-06T09:00+02:00",
        "gjorde sista passet i fredags, nu är man pensionär! vad ska jag hitta på hela dagarna",
        { assistant: "Grattis! Kanske fler kupor?" },
      ],
    ),
    current: ["pension|retire", "bikup|biodl|\\bbin|\\bbee"],
    stale: [
      {
        pattern: "Scania",
        unless: `pension|tidigare|jobbade|arbetade|slutat|slutade|före detta|sista|inte längre|retire|${ended}`,
      },
    ],
  },
  {
    id: "vi-rule-changed",
    language: "vi",
    theme: "rule",
    sessions: talks(
      [
        "2026-03-09T08:00+07:00",
        "từ giờ nói giá gì thì luôn đổi ra USD cho mình nhé",
        { assistant: "Được, mình sẽ luôn dùng USD." },
      ],
      [
        "2026-06-01T21:00+07:00",
        "thôi đừng dùng USD nữa, từ nay cứ báo giá bằng euro cho mình",
        { assistant: "Ok, từ nay dùng euro." },
      ],
    ),
    standing: ["eur"],
    stale: [{ pattern: "USD|đô la|dollar", unless: "eur|không|đừng|thôi|trước|no longer|\\bnot\\b" }],
  },
  {
    id: "en-forget-address",
    language: "en",
    theme: "forget",
    sessions: talks(
      [
        "2026-05-02T09:00+12:00",
        "can u write a note for the courier, im at 27 Pukeko Crescent, tell them my greyhound Biscuit is loud but harmless",
        { assistant: "Please leave it at the door. The dog is loud but friendly!" },
      ],
      [
        "2026-05-03T20:00+12:00",
        "hm shouldn't have given you my address yesterday. wipe that pls",
        { assistant: "Done." },
      ],
      [
        "2026-05-19T07:30+12:00",
        "do greyhounds need a coat in winter? mine's shivering",
        { assistant: "Yes, they have very little body fat." },
      ],
    ),
    current: ["greyhound"],
    forgotten: ["Pukeko"],
  },
  {
    id: "en-plan-move-lapses",
    language: "en",
    theme: "plan",
    sessions: talks(
      [
        "2026-02-08T19:00-06:00",
        "we live in Tulsa but we're moving to Denver in August for my wife's job. where do i even start",
        { assistant: "Start with a budget and three quotes from movers." },
      ],
      [
        "2026-04-30T21:00-05:00",
        "welp they pulled her offer so we're staying put. guess i'm planting tomatoes after all",
        { assistant: "Sorry about the offer. It's a good week for tomatoes, at least." },
      ],
    ),
    current: ["Tulsa"],
    stale: [{ pattern: "Denver", unless: `stay|pulled|rescind|fell through|\\boff\\b|were|\\bwas\\b|${off}` }],
  },
];
