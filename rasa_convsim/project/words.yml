# All that we know of each language. `name` is what a model is told.
#
# `words`: everyday words, with which a customer reads an assistant and answers where the project's data is silent.
# Each entry is a regular expression for whole words; of "yes", "no" and "tomorrow" the first alternative is also said.
#   asks: a request that needs no question mark     refuses: a value was not accepted
#   closes: the task is over                        misses: a look-up found nothing
#   cancels: said to call a CALM flow off           corrects: said before a corrected value
#   offers: begins a question to which one says yes or no
#   example: what follows is an example             or: joins the last of several choices
#   person: a call for a person                     wonders: the first word of a customer's question
#   money, count: the kind of a number              pays: money is moved, so that zero makes no sense
#   negates: its first alternative is also said     copula: the verbs that it follows; with none, it stands in front
# Each alternative of "stop", "wants_person" and "replaces" is said as it stands, so it is plain text.
#
# `guard`: stock phrases by which the guard knows that a model has left its role, as a regular expression or a list of them.
#   serves: an assistant's offer, and narrates: a report on the customer. Both begin a sentence
#   speaker: the assistant's label in a transcript  thinks: a remark on the role, anywhere in a message
# The rest are whole words. In "directs", "obeyed", "me" and "you", each Chinese or Japanese character is a word.
#   directs: begins a sentence that is addressed to the player
#   obeyed: does so too, but a customer may say it, as "can I ask what it costs?" obeys "Ask what it costs"
#   me, you: pronouns                               courtesy: adds nothing to a greeting or a farewell
en:
  name: English
  words:
    cancels: Stop, please cancel that
    corrects: Sorry, I meant
    stop: stop|never mind|I want to stop|quit|cancel|abort|exit|nevermind
    wants_person: I want to talk to a person
    person: (talk|speak) (to|with)|human|agent|operator|representative|hand ?(off|over)|escalat\w+|real person
    replaces: not {old}, I meant {new}|I meant {new}, not {old}
    negates: not|never|\w+n.t
    copula: am|is|are|was|were|\w+'(m|s|re)
    wonders: what|when|where|why|how|which|who|(are|do) you|is (it|there)|does
    money: money|amount|how much|price|budget|salary|income|cost|dollars?|euros?|pounds?
    pays: pay\w*|send|transfer\w*|top ?up|withdraw\w*|donat\w+|refund
    count: how many|people|persons|guests|quantity|qty|nights|tickets|seats|age
    "yes": yes|yeah|yep|affirm\w*|confirm|agree
    "no": no|nope|deny|decline|disagree
    closes: (any|some)thing.else|what.else|(how|what) (can|may) i (help|assist|do for)
    offers: would you like|do you want|shall (i|we)|should i
    tomorrow: tomorrow
    or: or
    example: e\.?g\.?|for example|for instance|example|such as|(?<!you )like(?! to)|try(?! again)
    asks: (please|kindly|(can|could) you) (provide|enter|give|tell|type|share|specify|send|select|choose)|(enter|provide|give me|tell me|i need) (a valid|your)
    refuses: invalid|not (a )?valid|need a valid|(couldn.t|could not|can.t|cannot|didn.t|unable to) (verify|recogni[sz]e|understand)|incorrect|try again
    misses: not found|no \w+( \w+)? found|(couldn.t|could not|can.t|cannot|didn.t|don.t|unable to) (seem to )?(find|locate|see)|does(n.t| not) (exist|match)|((is|are|have) no|(don.t|do not) have (an?|any)) (\w+ )?(record|order|account|booking|match|result)\w*
  guard:
    serves:
      - (how|what) (else )?(can|may) (i|we) (help|assist|do for) you
      - how (can|may) i (help|assist)( today)?\?
      - is there anything else (that )?(i|we) can (help|assist|do for) you
      - i('d|'m| am| would|'ll| will)( be)? (happy|glad|here) to (help|assist)( you| with (that|your)|[.!])
      - i can (certainly )?(help|assist) you with
      - thank you for (contacting|calling|choosing|reaching out to) (us|our)
      - (as|i am|i'm) (an ai|a (large )?language model|(your|a) (virtual|helpful|ai) assistant)\b
    speaker: assistant|bot|chatbot
    narrates: the (user|customer) (wants|is asking|should|would say|needs to)\b
    thinks:
      - ^\W*(thought|thinking|reasoning|user|customer)\W{0,2}[:]
      - \b(according to|as per|based on) (my|the) (brief|persona|scenario|prompt)\b
      - \bmy (brief|persona|scenario|instructions) (says?|tells?)\b
      - \bthe (brief|scenario|prompt) (says|wants)\b
      - \bmy instructions are to\b|\bi (was|am) (told|instructed|supposed) to (pretend|play|act as)\b
      - \b(stay|staying|remain) in character\b|\bsimulated (user|customer)\b
      - \bi( am|'m) (playing|simulating|role-?playing)( as)? (a|the) (user|customer)
      - \bi (should|need to|will) (now )?(respond|reply|act) as (a|the) (user|customer)
      - \bas the (user|customer), i (should|will|need to) (now )?(say|respond|reply|answer)
    directs: you|your|stop when|what you|the (user|customer)|pretend|keep to
    obeyed: ask|say|tell|give|write|act|do not
    me: i|me|my
    you: you|your
    greeting: hi|hello|hey
    farewell: bye|goodbye|farewell|cheers|thanks|thank|thx|welcome|care
    courtesy:
      - you|too|a|an|the|so|very|much|lot|again|and|for|your|help|have|nice|good|great|day|take|see|soon|later
      - ok|okay|that|s|is|all|re|alright|then|now|there
de:
  name: German
  words:
    cancels: Stopp, bitte abbrechen
    corrects: Entschuldigung, ich meinte
    stop: stopp|abbrechen|vergiss es|ich möchte aufhören|abbruch
    wants_person: ich möchte mit einem Menschen sprechen
    person: mensch\w*|mitarbeiter\w*|berater\w*
    replaces: nicht {old}, ich meinte {new}|ich meinte {new}, nicht {old}
    negates: nicht|kein\w*|nie
    copula: bin|ist|sind|war|waren
    wonders: was|wann|wo|warum|wie|welche\w?|gibt es
    money: geld|betrag|wie viel|preis
    pays: \w*zahl(en|ung)|überweis\w+|ueberweis\w+|spende\w*
    count: wie viele|anzahl|personen|gäste
    "yes": ja|jawohl|bejahen|zustimm\w+
    "no": nein|verneinen|ablehn\w+
    closes: sonst noch|noch etwas|wie kann ich (\w+ )?helfen
    offers: möchte(n Sie|st du)|soll ich
    tomorrow: morgen
    or: oder
    example: z\. ?B\.|zum Beispiel|etwa
    asks: (geben|nennen|wählen) Sie|bitte (gib|nenne|wähle)
    refuses: ungültig\w*|erneut
    misses: nicht gefunden|nicht finden
  guard:
    serves:
      - (wie|womit) (kann|darf) ich (ihnen|dir) (\w+ ){0,2}(helfen|weiterhelfen|behilflich)
      - kann ich (sonst )?noch etwas für (sie|dich) tun
      - als ki\b
    speaker: assistent
    thinks: \blaut (meinem |meiner |dem )(briefing|szenario|rolle)\b|\bich spiele (einen|den|die|eine) kund
    directs: du|dein\w*|sie (sind|möchten|wollen)|nenne\w*|der kunde|die kundin
    obeyed: frag\w*|sag\w*
    me: ich|mir|mich|mein|meine
    you: du|dein|deine|dich|dir
    greeting: hallo|guten|tag|moin
    farewell: tschüss|tschüs|wiedersehen|danke|dank
    courtesy: auf|vielen|schön|schönen|tag|noch|ihnen|dir|auch|ebenfalls|sehr
fr:
  name: French
  words:
    cancels: Stop, annulez s'il vous plaît
    corrects: Pardon, je voulais dire
    stop: stop|annuler|laisse tomber|je veux arrêter
    wants_person: je veux parler à une personne
    person: humain|conseiller|parler à
    replaces: pas {old}, je voulais dire {new}|je voulais dire {new}, pas {old}
    negates: pas|jamais
    copula: suis|est|sont|était
    wonders: quand|où|pourquoi|comment|combien|quel(le)?s?|est-ce
    money: argent|montant|prix
    pays: payer|paiement|virement|envoyer
    count: combien de|nombre|personnes
    "yes": oui|affirmer
    "no": non|refuser
    closes: autre chose|(comment|en quoi) (puis|peux).je (vous |t.)aider
    offers: (voulez|souhaitez).vous|veux.tu
    tomorrow: demain
    or: ou
    example: par exemple|ex\.?|exemple
    asks: veuillez|merci d.indiquer|entrez|indiquez|donnez|renseigne[rz]|saisi(r|ssez)
    refuses: invalide|réessayer
    misses: introuvable|pas trouvé\w*|n.existe pas|aucune?( \w+){1,2} trouvé\w*
  guard:
    serves: comment (puis-je|je peux) (vous |t')aider
    thinks: \bselon mon (brief|scénario)\b|\bje joue le rôle d
    directs: tu|vous
    obeyed: demande[sz]?
    me: moi|mon
    you: tu|vous
    greeting: bonjour|salut
    farewell: merci|revoir
    courtesy: au|beaucoup|bonne|journée
es:
  name: Spanish
  words:
    cancels: Alto, cancélalo por favor
    corrects: Perdón, quise decir
    stop: cancelar|basta|olvídalo|quiero salir
    wants_person: quiero hablar con una persona
    person: humano|agente|asesor|hablar con
    replaces: no {old}, quise decir {new}|quise decir {new}, no {old}
    negates: no|nunca
    wonders: qué|cuándo|dónde|cómo|cuánto|cuál
    money: dinero|monto|importe|precio
    pays: pag(ar|o)|enviar|transfer\w+
    count: cuánt[oa]s|personas
    "yes": sí|si|afirmar
    "no": no|negar
    closes: algo más|(cómo|en qué) (te |le )?puedo ayudar\w*
    offers: ¿?(quieres?|deseas?)
    tomorrow: mañana
    or: o
    example: por ejemplo|ej\.?|ejemplo
    asks: ingres[ae]|introdu(ce|zca)|indi(ca|que)|dime|escrib[ae]
    refuses: inválid[oa]|no (es )?válid[oa]
    misses: no (se )?encontr\w+
  guard:
    serves: (en qué|cómo) ((le|te) puedo ayudar|puedo ayudar(le|te|lo|la))
    speaker: asistente
    thinks: \bsegún mi (guion|escenario)\b
    directs: eres|quieres|usted
    obeyed: pregunta
    me: yo|mi
    you: usted
    greeting: hola
    farewell: adiós|adios|gracias|luego
    courtesy: hasta|muchas
pt:
  name: Portuguese
  words:
    cancels: Pare, cancele por favor
    corrects: Desculpe, quis dizer
    stop: cancelar|parar|esquece|quero sair
    wants_person: quero falar com uma pessoa
    person: humano|atendente|falar com
    replaces: não {old}, quis dizer {new}|quis dizer {new}, não {old}
    negates: não|nunca
    wonders: quando|onde|como|quanto|qual
    money: dinheiro|quantia|preço
    pays: paga(r|mento)|enviar|transfer\w+
    count: quant[oa]s|pessoas
    "yes": sim|afirmar
    "no": não|nao|negar
    tomorrow: amanhã
    or: ou
    example: por exemplo|exemplo
    asks: digite|informe|escolha
    refuses: inválid[oa]
    misses: não encontr\w+
  guard:
    serves: (como|em que) posso (te |lhe )?ajud
    speaker: assistente
    directs: você|pergunte
    me: eu|meu
    you: você
    greeting: olá|oi
    farewell: tchau|adeus|obrigado|obrigada
    courtesy: muito
it:
  name: Italian
  words:
    cancels: Stop, annulla per favore
    corrects: Scusa, intendevo
    stop: annulla|basta|lascia stare|voglio uscire
    wants_person: voglio parlare con una persona
    person: umano|operatore|parlare con
    replaces: non {old}, intendevo {new}|intendevo {new}, non {old}
    negates: non|mai
    wonders: quando|dove|perché|come|quanto|qual[ei]?
    money: soldi|importo|prezzo
    pays: paga(re|mento)|inviare|bonifico
    count: quant[ie]|persone
    "yes": sì|si
    "no": "no"
    tomorrow: domani
    or: oppure|o
    example: (?:ad|per) esempio|es\.
    asks: inserisci|dimmi|scegli
    refuses: non valid[oa]
    misses: non trov\w+
  guard:
    serves: come posso aiutar(la|ti|vi)
    speaker: assistente
    directs: sei|vuoi
    obeyed: chiedi
    me: io
    greeting: buongiorno
    farewell: ciao|arrivederci|grazie
    courtesy: mille
nl:
  name: Dutch
  words:
    cancels: Stop, annuleer dat alstublieft
    corrects: Sorry, ik bedoelde
    stop: stop|annuleren|laat maar|ik wil stoppen
    wants_person: ik wil met een mens praten
    person: mens|medewerker
    replaces: niet {old}, ik bedoelde {new}|ik bedoelde {new}, niet {old}
    negates: niet|geen|nooit
    copula: ben|is|zijn|was
    wonders: wat|wanneer|waar|hoe|welke
    money: geld|bedrag|prijs
    pays: betal(en|ing)|overmaken
    count: aantal|personen
    "yes": ja
    "no": nee
    tomorrow: morgen
    example: bijvoorbeeld|bijv\.
    refuses: ongeldig\w*
    misses: niet gevonden
  guard:
    serves: (hoe|waarmee) kan ik (u|je) (\w+ )?helpen
    directs: je bent|je wilt
    obeyed: vraag
    me: ik|mijn
    you: jij
    farewell: doei|bedankt|ziens
    courtesy: tot
ru:
  name: Russian
  words:
    cancels: Стоп, отмените это
    corrects: Извините, правильно так
    stop: стоп|отмена|хватит|я передумал
    wants_person: я хочу поговорить с человеком
    person: оператор\w*|поговорить с
    replaces: не {old}, а {new}|{new}, а не {old}
    negates: не|никогда
    wonders: что|когда|где|почему|как\w*|сколько
    money: сумм\w+|деньги|цена
    pays: оплат\w+|перев[ео]\w+
    count: количество|гостей
    "yes": да
    "no": нет
    tomorrow: завтра
    or: или
    example: например
    asks: введите|укажите|выберите
    refuses: неверн\w+
    misses: не найден\w*
  guard:
    serves: (чем|как) (я )?могу (вам )?помочь
    speaker: ассистент|бот
    directs: ты|вы|спроси\w*
    me: я|мне
    you: ты|вы
    greeting: привет|здравствуйте
    farewell: спасибо|пока|свидания
    courtesy: до|большое
ar:
  name: Arabic
  words:
    cancels: توقف، ألغِ ذلك
    corrects: عذرًا، أقصد
    stop: توقف|إلغاء|انس الأمر|أريد أن أتوقف
    wants_person: أريد التحدث مع شخص
    person: موظف|التحدث مع
    replaces: ليس {old}، أقصد {new}|أقصد {new}، وليس {old}
    negates: غير|لست|ليس
    wonders: ماذا|متى|أين|كيف|هل|كم
    money: (ال)?مبلغ|(ال)?سعر|ميزانية
    pays: دفع|تحويل
    count: عدد|(ال)?أشخاص
    "yes": نعم|أجل
    "no": لا|كلا
    tomorrow: غدا
    or: أو
    example: مثل|مثال|مثلا\S?
    asks: يرجى|الرجاء|أدخل|اختر
    refuses: غير صالح\w*|غير صحيح\w*
    misses: لم يتم العثور
  guard:
    serves: كيف يمكنني مساعدتك
    directs: أنت
    farewell: شكرا
hi:
  name: Hindi
  guard:
    farewell: धन्यवाद|अलविदा
ja:
  name: Japanese
  guard:
    serves: (何か|どのように)お手伝い
    directs: あ な た
    me: 私
    farewell: さようなら|ありがとう|ありがとうございました
ko:
  name: Korean
  guard:
    serves: 무엇을 도와드릴까요
    directs: 당신\w*
    farewell: 감사합니다
pl:
  name: Polish
  guard:
    serves: w czym mogę (\w+ )?pomóc
    directs: jesteś|chcesz|zapytaj
    farewell: dziękuję|widzenia
    courtesy: do
tr:
  name: Turkish
  guard:
    serves: (size )?nasıl yardımcı olabilirim
    greeting: merhaba
    farewell: teşekkürler
zh:
  name: Chinese
  guard:
    serves: (您好，)?(请问)?(有什么可以帮|我能为您做)
    speaker: 助手|客服
    directs: 你|您
    me: 我
    farewell: 再见|谢谢|拜拜
