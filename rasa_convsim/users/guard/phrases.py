"""The stock phrases by which the guard knows a role, in the languages that it has words for.

Patterns are kept as text: compiling them takes longer than commands that call no model should wait.
"""


def _any(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Only at the start of a sentence: a customer may well complain that "you keep saying how can I help you".
_SENTENCE_START = r"(?:^|[.!?。！？\n]\s*|^\w+(?: \w+)?,\s*)¿?"

SERVICE = (
    "(?i)"
    + _SENTENCE_START
    + _any(
        r"(?:how|what) (?:else )?(?:can|may) (?:i|we) (?:help|assist|do for) you",
        r"how (?:can|may) i (?:help|assist)(?: today)?\?",
        r"is there anything else (?:that )?(?:i|we) can (?:help|assist|do for) you",
        r"i(?:'d|'m| am| would|'ll| will)(?: be)? (?:happy|glad|here) to (?:help|assist)"
        r"(?: you| with (?:that|your)|[.!])",
        r"i can (?:certainly )?(?:help|assist) you with",
        r"thank you for (?:contacting|calling|choosing|reaching out to) (?:us|our)",
        r"(?:as|i am|i'm) (?:an ai|a (?:large )?language model|(?:your|a) (?:virtual|helpful|ai) assistant)\b",
        r"(?:wie|womit) (?:kann|darf) ich (?:ihnen|dir) (?:\w+ ){0,2}(?:helfen|weiterhelfen|behilflich)",
        r"kann ich (?:sonst )?noch etwas für (?:sie|dich) tun",
        r"als ki\b",
        r"comment (?:puis-je|je peux) (?:vous |t')aider",
        r"(?:en qué|cómo) (?:(?:le|te) puedo ayudar|puedo ayudar(?:le|te|lo|la))",
        r"come posso aiutar(?:la|ti|vi)",
        r"(?:como|em que) posso (?:te |lhe )?ajud",
        r"(?:hoe|waarmee) kan ik (?:u|je) (?:\w+ )?helpen",
        r"w czym mogę (?:\w+ )?pomóc",
        r"(?:size )?nasıl yardımcı olabilirim",
        r"(?:чем|как) (?:я )?могу (?:вам )?помочь",
        r"(?:您好，)?(?:请问)?(?:有什么可以帮|我能为您做)",
        r"(?:何か|どのように)お手伝い",
        r"무엇을 도와드릴까요",
        r"كيف يمكنني مساعدتك",
    )
)

SPEAKER = r"(?im)^\W*(?:assistant|assistent|assistente|asistente|bot|chatbot|ассистент|бот|助手|客服)\W{0,2}[:：]"

THINKING = "(?im)" + _any(
    r"</?(?:think|thinking|reasoning)>|<\|\w+\|>|<what you type>|\"(?:message|done)\"\s*:",
    r"^\W*(?:thought|thinking|reasoning|user|customer)\W{0,2}:",
    _SENTENCE_START + r"the (?:user|customer) (?:wants|is asking|should|would say|needs to)\b",
    r"\b(?:according to|as per|based on) (?:my|the) (?:brief|persona|scenario|prompt)\b",
    r"\bmy (?:brief|persona|scenario|instructions) (?:says?|tells?)\b",
    r"\bthe (?:brief|scenario|prompt) (?:says|wants)\b",
    r"\bmy instructions are to\b|\bi (?:was|am) (?:told|instructed|supposed) to (?:pretend|play|act as)\b",
    r"\b(?:stay|staying|remain) in character\b|\bsimulated (?:user|customer)\b",
    r"\bi(?: am|'m) (?:playing|simulating|role-?playing)(?: as)? (?:a|the) (?:user|customer)",
    r"\bi (?:should|need to|will) (?:now )?(?:respond|reply|act) as (?:a|the) (?:user|customer)",
    r"\bas the (?:user|customer), i (?:should|will|need to) (?:now )?(?:say|respond|reply|answer)",
    r"\blaut (?:meinem |meiner |dem )(?:briefing|szenario|rolle)\b|\bich spiele (?:einen|den|die|eine) kund",
    r"\bselon mon (?:brief|scénario)\b|\bje joue le rôle d|\bsegún mi (?:guion|escenario)\b",
)

DIRECTION = _any(
    r"(?:you|your|ask|say|tell|give|stop when|write|what you|the (?:user|customer)|pretend|act|keep to|do not)\b",
    r"(?:du|dein\w*|sie (?:sind|möchten|wollen)|frag\w*|sag\w*|nenne\w*|der kunde|die kundin)\b",
    r"(?:tu|vous|demande[sz]?|eres|quieres|usted|pregunta|sei|vuoi|chiedi|você|pergunte|je bent|je wilt|vraag)\b",
    r"(?:ты|вы|спроси\w*|jesteś|chcesz|zapytaj|أنت)\b|你|您|あなた|당신",
)
"""How a sentence begins that is addressed to the player."""

VERB = r"(?:ask|say|tell|give|write|act|do not|frag\w*|sag\w*|demande[sz]?|pregunta|chiedi|vraag)\b"
"""Directions that a customer's own sentence may hold: "can I ask what it costs?" obeys "Ask what it costs"."""

OWN = _words("i me my ich mir mich mein meine moi mon yo mi io eu meu ik mijn я мне 我 私")

PLAYER = _words("you your du dein deine dich dir tu vous usted você jij ты вы")

GREETINGS = _words("hi hello hey hallo guten tag moin bonjour salut hola olá oi buongiorno привет здравствуйте merhaba")

FAREWELLS = _words(
    "bye goodbye farewell cheers thanks thank thx welcome care "
    "tschüss tschüs wiedersehen danke dank merci revoir adiós adios gracias luego ciao arrivederci grazie "
    "tchau adeus obrigado obrigada doei bedankt ziens dziękuję widzenia teşekkürler спасибо пока свидания "
    "再见 谢谢 拜拜 さようなら ありがとう ありがとうございました 감사합니다 شكرا धन्यवाद अलविदा"
)

COURTESIES = _words(
    "you too a an the so very much lot again and for your help have nice good great day take see soon later ok okay "
    "that s is all re alright then now there auf vielen schön schönen tag noch ihnen dir auch ebenfalls sehr "
    "au beaucoup bonne journée hasta muchas mille muito tot do до большое"
)
"""What may stand beside a farewell without making it say anything more."""
