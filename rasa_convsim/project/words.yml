# Everyday words by language, with which a customer reads an assistant and answers where the project's data is silent.
# Each entry is a regular expression for whole words; of "yes", "no" and "tomorrow" the first alternative is also said.
#   asks: a request that needs no question mark     refuses: a value was not accepted
#   closes: the task is over                        misses: a look-up found nothing
#   cancels: said to call a CALM flow off           corrects: said before a corrected value
#   offers: begins a question to which one says yes or no
#   example: what follows is an example             or: joins the last of several choices
en:
  cancels: Stop, please cancel that
  corrects: Sorry, I meant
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
  "yes": oui|affirmer
  "no": non|refuser
  closes: autre chose|(comment|en quoi) (puis|peux).je (vous |t.)aider
  offers: (voulez|souhaitez).vous|veux.tu
  tomorrow: demain
  or: ou
  example: par exemple|ex\.?|exemple
  asks: veuillez|merci d.indiquer|entrez|indiquez|donnez
  refuses: invalide|réessayer
  misses: introuvable|pas trouvé\w*
es:
  cancels: Alto, cancélalo por favor
  corrects: Perdón, quise decir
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
  "yes": ja
  "no": nee
  tomorrow: morgen
  example: bijvoorbeeld|bijv\.
  refuses: ongeldig\w*
  misses: niet gevonden
ru:
  cancels: Стоп, отмените это
  corrects: Извините, правильно так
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
  "yes": نعم|أجل
  "no": لا|كلا
  tomorrow: غدا
  or: أو
  example: مثل|مثال|مثلا\S?
  asks: يرجى|الرجاء|أدخل|اختر
  refuses: غير صالح\w*|غير صحيح\w*
  misses: لم يتم العثور
