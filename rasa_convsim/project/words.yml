# Everyday words by language, with which a customer reads an assistant and answers where the project's data is silent.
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
en:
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
de:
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
fr:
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
es:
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
pt:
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
it:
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
nl:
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
ru:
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
ar:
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
