/** Function words only. Published stop lists also drop words like "work" and "father", which people do ask about. */
export const functionWords = {
  en: `a about after again all also am an and any are aren as at be because been before being both but by can could
    couldn d did didn do does doesn doing don down during each for from had hadn has hasn have haven having he her
    here hers herself him himself his how i if in into is isn it its itself just ll m me more most my myself no
    nor not of off on once only or other our ours out over re s she should shouldn so some such t than that the
    their theirs them themselves then there these they this those through to too under until up us ve very was
    wasn we were weren what when where which while who whom whose why will with would wouldn you your yours
    yourself`,
  fr: `à a ai as au aux avais avait avec avez avoir avons c ça ce cela ces cet cette chez combien comme comment d
    dans de des donc dont du elle elles en es est et étais était étaient êtes être eu eux il ils j je l la
    laquelle le lequel les leur leurs lui m ma mais me mes moi mon n ne ni nos notre nous on ont ou où par pas
    plus pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses si sommes son sont suis sur t
    ta te tes toi ton très tu un une vos votre vous y`,
  id: `ada adalah agar akan aku anda apa apakah atau bagaimana bagaimanakah bagi bahwa belum berapa berapakah bisa
    dalam dan dapat dari deh dengan di dia dimana dimanakah dong gak ia ialah ini itu jika juga kah kalau kami
    kamu kapan kapankah karena ke kenapa kepada kita kok lagi lah mana manakah masih mengapa mereka merupakan
    nggak nih nya oleh pada para pun saat saja sangat saya sebagai sebuah sedang seorang serta siapa siapakah sih
    suatu sudah tapi telah tentang tersebut tetapi tidak udah untuk ya yaitu yang yg`,
  es: `a al algo como cómo con cual cuál cuando cuándo cuánto de del donde dónde el él ella en era es esa ese eso
    esta está están este esto estoy favor fue ha hay he la las le lo los más me mi mis muy no nos nuestra nuestro
    o para pero por porque puedes que qué quien quién se ser si sí sin sobre son soy su sus te tengo tiene tu un
    una uno y ya yo`,
  de: `aber als am an auch auf aus bei bin bis bitte da das dass dem den der des die dir doch du ein eine einem einen
    einer er es für habe haben hast hat ich ihr im in ist ja kann kannst kein keine mal mein meine meinem meinen
    meiner mich mir mit nach nicht noch nur oder schon sich sie sind so soll über um und uns unser unsere vom von
    vor wann war warum was welche welchen welcher wenn wer wie wir wird wo zu zum zur`,
  pt: `a ao aos as com como da das de do dos e é ela ele em essa esse esta está este estou eu favor foi há isso já
    mais mas me meu meus minha minhas muito na não nas no nos nós o onde os ou para pelo pode por porque qual
    quando que quem se sem seu sim sobre sou sua são tem tenho um uma você`,
  it: `a abbiamo ai al alla anche che chi ci come con cosa da dal dei del della di dove e è era favore gli ha hai ho
    i il in io l la le lo ma mi mia mie miei mio molto nel nella noi non o per perché più puoi qual quale quando
    questa questo se si sì sono su sua suo ti tu un una uno`,
  nl: `aan al als bij ben dan dat de deze die dit door een en er geen haar had heb hebben heeft het hij hoe ik in is
    ja je jij kan kun maar me met mij mijn na naar niet nog of om ons onze ook op over te uit van voor waar
    wanneer was wat we welke wie wij ze zijn`,
  sv: `att av de dem den det dig din du efter eller en ett från för har hade han hon hur i inte ja jag kan med men
    mig min mina mitt när och om oss på sig ska som så till vad var vem vi vilken vår är`,
  da: `af at de dem den der det dig din du efter eller en er et fra for har havde han hun hvad hvem hvilken hvor
    hvordan hvornår i ikke ja jeg kan med men meget mig min mine mit noget og om os på sig skal som så til var vi
    vores`,
  nb: `av at de dem den der det deg din du etter eller en er et fra for har hadde han hun hva hvem hvilken hvor
    hvordan i ikke ja jeg kan med men meg min mine mitt mye noe når og om oss på seg skal som så til var vi vår å`,
  fi: `ei en että he hän ja jo joka jos kanssa kuin kuinka kuka kun kyllä me mikä miksi milloin minua minulla minulle
    minun minä missä miten mitä mutta myös ne niin nyt ole olemme olen oli on ovat se sen sinä tai tämä vain
    voitko`,
  tr: `ama bana ben beni benim bir biz bizim bu çok da daha de değil en evet gibi hangi her için ile kaç kadar ki kim
    lütfen mi mı mu mü nasıl ne neden nedir nerede o sen şu var ve veya ya yok`,
  hu: `a az azt csak de egy el én és ez ezt ha hogy hogyan hol igen is kérlek ki már meg még mert mi miért mikor
    milyen mit nagyon nekem nem nincs ő te vagy vagyok van volt`,
  ro: `a acest această ai al am ar are au ca că care când ce cine cu cum da dar de despre din e ea el este eu fi
    foarte în îmi la lui mai mă mea mele meu mi noi nu o pe pentru sau să se sunt și un unde`,
  pl: `a ale bardzo być był była co czy dla do gdzie i ja jak jaka jaki jakie jest jestem już kiedy kto który ma mam
    mi mnie moja moje mojego mojej mój na nie o od oraz po proszę przez się są tak ten to w we z za że`,
  cs: `a ale ano by byl co do i já jak jaká jaké jaký je jsem jsme jsou k kde kdo kdy který má mám mě mi moje můj na
    ne nebo o od po pro prosím s se si tak ten to už v ve z za že`,
  lt: `apie ar aš bet buvo esu ir iš į yra jis ji kad kada kaip kas kokia koks kur labai man mano mes ne nuo o per
    prie su tai taip tu turiu`,
  hr: `a ali bio da do gdje gde i ili imam iz ja je kad kada kako koja koji li me mi moj moja moje na ne o od sa sam
    se si smo su što šta ti to u za`,
  ru: `а без бы был была были было в вам во вот все вы где да для до его ее её если есть еще ещё же за и из или к как
    какая какие какой когда кто ли меня мне мое моё моего моей мои мой мою моя мы на нас наш наша не нет но ну о
    об он она они от очень по пожалуйста почему при про с сколько со так такое там тебя то только ты у уже чем что
    чтобы это этот я`,
  uk: `а але без був була були було в вже ви від він вона вони де для до дуже є з за и і із коли мене мені ми мій моє
    мої мою моя на не ні про скільки та так ти то у хто це цей чи чому що щоб я як яка який які`,
  bg: `а аз без беше в във да до е за и из или има имам как каква какво какъв като кога кой колко къде ли ме ми много
    моя моят моята на не ние но от по с са се си съм със това той тя че ще`,
  sr: `а али био где да до за и из или имам ја је кад када како ко која који ли ме ми мој моја моје на не о од са сам
    се си смо су ти то у шта што`,
  el: `αλλά από αυτό για δεν εγώ είμαι είναι ένα ένας έχει έχω η ή ήταν θα και μας με μια μου να ναι ο οι ποιο ποιος
    πολύ πότε που πού πώς σε σου στα στη στην στο στον τα τη την της τι το τον του των`,
  ar: `أن أنا انا أنت أو أي أين إلى الى إن التي الذي ذلك على عن عند عندي في قد كان كانت كل كم كيف لا لدي لقد لم لماذا
    لي ما ماذا متى مع من نحن نعم هذا هذه هل هو هي و`,
  hi: `आप और इस उस एक कब कहाँ कहां का कि की के कैसे को कौन क्या क्यों तो था थी थे नहीं ने पर पास भी मुझे में मेरा
    मेरी मेरे मैं मैंने यह वह से हम हाँ हूँ हूं है हैं`,
  ne: `अनि एक कसरी कहाँ कहिले किन के को छ छन् छु छैन तपाईं त्यो थियो पनि म मलाई मा मेरो मैले यो र लाई हामी हो`,
  ta: `அது அவர் அவள் அந்த ஆம் இது இந்த இல்லை எங்கே எப்படி எப்போது என் என்ன எனக்கு எனது ஏன் ஒரு நான் நாங்கள் நீ
    நீங்கள் மற்றும் யார்`,
  zh: `的 了 是 我 你 他 她 们 吗 呢 吧 在 和 有 这 那 什 么 什么 我的 我们 怎么 哪 请`,
  ja: `の は が を に で と も か す ま た て し い な です ます した して 私 私は 私の`,
  ko: `는 은 을 를 에 의 요 다 니 습 어 니다 습니 어요 나는 저는`,
  und: "",
};
