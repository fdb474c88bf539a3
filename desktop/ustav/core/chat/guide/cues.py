"""These are the Russian and English words by which the guide knows what a message asks for.

They are matched in folded text, which has no capital letter and no «ё».
"""

import re


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})")


def _verbs(russian: str, english: str) -> str:
    """A Russian verb counts as an order or an infinitive, so «изменился» and «добавили» do not."""
    endings = "(?:и|[аяу]?й|ь)(?:те)?|(?:[иая]|ова)?ть|ти|ишь|[ая]?ешь"
    return f"(?:{russian.replace(' ', '|')})(?:{endings})|{english}"


_VERBS = {
    "rename": _verbs("переимен назов назв переназов", "rename|renaming|should be (?:called|named)"),
    "move": _verbs(
        "перемест перенес перелож полож слож разлож рассортир отсортир перекин закин перетащ вытащ отправ",
        "move|moving|put|sort|archive|stick",
    ),
    "remove": _verbs(
        "удал убер убр вычеркн вычеркну сотр стере исключ выкин выкину снес",
        r"delete|deleting|remove|removing|erase|drop|cross (?:off|out)|get rid"
        r"|take(?= .{1,40} (?:off|out)\b)",
    ),
    "add": _verbs(
        "добав внес впиш впис допиш допис дополн занес встав зарегистрир учт учес",
        "add(?! up)|adding|append|insert|include",
    ),
    "note": _verbs("запиш запис", "jot|note|record|log|write down"),
    "create": _verbs("созда завед завес выстав", "create|creating|start a|export"),
    "save": _verbs("сохран", "save"),
    "write": _verbs(
        "напиш напис состав подготов оформ наброса накида сочин набер собер",
        "write|writing|draft|compose|prepare|draw up",
    ),
    "make": _verbs("сдела", "make"),
    "change": _verbs(
        "измен помен замен исправ поправ подправ обнов смен увелич уменьш подним подн повыс сниз пониз почин "
        "пофикс передела перепиш перепис продл сдвин скорректир отредактир актуализир выключ отключ округл "
        "проиндексир",
        "change|changing|update|updating|replace|replacing|fix|fixing|correct|set|setting|edit|raise|lower"
        "|increase|decrease|reduce|bump|mark|tick|swap|switch|adjust|amend|modify|rewrite|extend|reschedule"
        "|postpone|cut(?= .*%)|enable|disable|turn (?:on|off)|repair|convert|tidy",
    ),
    "set": _verbs("постав простав отмет помет укаж указ включ установ зада", "pencil in"),
    "other": _verbs(
        "запуст выполн запомн скача загугл погугл скопир продолж",
        "run|execute|install|remember|download|google|copy|continue|go on",
    ),
}
# An English verb is an order only at the start of a clause: "the last update" is none.
_CLAUSE_START = (
    r"^|[.,;:!?—–\n-]\s*|(?=[а-я]|should )"
    r"|\b(?:and|then|please|pls|you|to|just|also|so|let's|now|kindly|mind) "
    # People leave out the comma in "In the menu, change…".
    r"|(?:^|[.!?] )(?:in|from|to) (?:(?:the|my|our) [\w-]+(?: "
    r"[\w-]+)?|\S+\.\w+) (?=\w+ (?!of |is |are |was ))"
)
VERB = re.compile(
    rf"(?:{_CLAUSE_START})(?<!\bне )(?<!\bне надо )(?<!\bне нужно )(?<!\bчтобы )\b(?:"
    + "|".join(f"(?P<{name}>{verbs})" for name, verbs in _VERBS.items())
    + r")(?![\w(]|\.\w)"
)
QUOTED = re.compile(r"«[^»]*»|“[^”]*”|\"[^\"]*\"|`[^`]*`")
JOINT = re.compile(r"(?:[.,;] | (?:и|а|and) )(?:(?:еще|потом|затем|заодно|также|then|also) )?$")
FILE_NAME = re.compile(
    r"(?<![\w@.-])(?:[\w-]+[/\\])*[\w-]+\.(?:txt|md|csv|json|ya?ml|html|py|js|docx|xlsx|pdf)\b"
)

ASKING = (
    r"что|кто|где|когда|сколько|как|как(?:ой|ая|ое|ие|ого|ом|ую|их|им)|почему|зачем|чей|чь\w+|чем|кому|кого|куда"
    r"|откуда|what|who|whom|whose|where|when|how|which|why"
)
QUESTION = re.compile(
    r"^\W*(?:(?:а|и|and|so|in|at|by|on|в|во|на|до|с|со|к|за|у|о|по|из) )?"
    rf"(?:{ASKING}|is|are|does|did|(?:do|should) (?:i|we)|(?:надо|нужно|стоит|можно) ли)\b"
)
TELLING = _any(
    r"(?:под|рас|пере)?ска[жз]|най[дт]|поищ|пока[жз]|по(?:д)?счита|объясн|напомн|посмотр|глян|провер|сравн",
    r"перечисл|перевед|прочита|прочт|узна|интересно|не помню|сколько",
    r"(?:tell|show|find|look|explain|summari[sz]e|count|check|compare|remind|read|translate|wonder)\b",
)

# A message with no verb may still say what is so now, or what is new.
NOW_DIFFERENT = _any(
    r"теперь|отныне|вместо|должн[оаы]? быть|пусть будет|а не\b|не \S+(?: \S+)?,? а\b",
    r"устарел|ошиб[клс]|не т[аое]т?\b",
    r"(?:смени|измени|поменя)л|подорожа|подешеве|переезжа|перенесл|падает|вылетает|не работает|неправильн",
    r"неверн|опечатк|баг",
    r"now\b|instead|should (?:be|say|read|return)|\d, not|still says|went (?:up|down)|has changed",
    r"crash|fails|broken|bug\b|typo|wrong|doesn't work",
)
SOMETHING_NEW = _any(
    r"в список|(?:надо|нужно)(?: \w+){0,2} купить|новинка|новеньк|one more|(?:on|to) (?:the|my) list"
)
NOT_WANTED = _any(r"(?:больше |мне )не нуж[ен]|в корзину|can go\b")

OF_FILES = _any(r"файл|папк|каталог|корень|files?\b|(?:sub)?folders?\b|director")
OF_FILE_NAMES = _any(
    r"(?:им(?:я|ени|ена|енах)|названи\w+) (?:\w+ )?файл|расширени|файл .{1,40} называ",
    r"file ?names?\b|extension of|call (?:the|this|that) (?:\w+ )?file",
)
INTO_A_FOLDER = _any(
    r"в (?:папк[уе]|архив\b|корень)|belongs? in|(?:in|into|to) (?:an?|the) \w+ (?:sub)?folder"
)
A_NEW_FILE = _any(
    r"(?:нов|отдельн)\w+ (?:\w+ )?(?:файл|документ|таблиц|верси)|начни файл",
    r"(?:new|separate|own) (?:\w+ )?(?:file|document|csv)\b",
)
INSIDE_A_FILE = _any(
    r"функци|переменн|метод|столб|колонк|раздел|заголов|строк|пункт",
    r"function|variable|method|column|section|heading|line\b|row\b",
)
A_DOCUMENT = _any(
    r"нов(?:ый|ое|ую|ая)\b|письм|заявлени|объявлени|отчет|протокол|заметк|записк|акт\b|приказ|памятк|счет\b",
    r"скрипт|шаблон|приглашени",
    r"new\b|letter|note\b|memo|report|minutes|invoice|announcement|notice|invitation|script|template",
)
# The request itself says what a new text is to hold.
DICTATING = re.compile(r":\s|\b(?:что|чтобы|с просьбой|попроси\w*|that|asking|saying|telling)\b")
# The words after one of these may name what a new text is to be made from.
FROM_A_SOURCE = re.compile(
    r"\b(?:по(?! поводу| вопросу)|из|на основ\w+|согласно|ответ\w* на|использ\w+|с учетом|в[оа]?з[ья]\w+"
    r"|summari[sz]\w+|summary of|from|based on|using|use|according to|(?:reply|answer|response) to)"
    r"\b(?=((?: [^\s,;:]+){1,4}))"
)
IN_A_PLACE = re.compile(r"\b(?:в|in)\b(?=((?: [^\s,;:]+){1,2}))")
AFTER_A_SAMPLE = _any(
    r"так\w+ же\b|как в\b|по (?:образц|пример|шаблон)|аналогичн|похож|копи[юя]\b",
    r"same (?:as|letter|note|memo|report|invoice|notice)\b|similar|like (?:the|my|our)\b|copy of",
)
EACH = _any(r"кажд|все[хм]?\b|each\b|every\b|all\b")

EVERYWHERE = _any(
    r"везде|нигде|всюду|повсюду|во всех (?:\w+ )?(?:файлах|местах|документах)|по всем файлам|во всем проекте",
    r"где (?:он|она|оно|они)\b",
    r"everywhere|anywhere|wherever|throughout|across|(?:all|every) (?:\w+ ){0,2}(?:file|document)",
)
SEVERAL = _any(
    r"(?:все(?![ -](?:еще|равно|хорошо|время|таки|остальное))[хм]?|кажд\w+|обоих|обеих|оба|обе)\b",
    r"(?:all|each|every(?! (?:day|week|month|year))|both)\b",
)
IN_SOME_THINGS = _any(r"во? \w+[ая]х\b", r"in (?:the|my|our) \w+[^s\W]s\b")
# This finds a whole clause, in text of any letter case.
LEFT_ALONE = re.compile(
    r"(?:\b(?:кроме|за исключением|но не|except|but not|apart from|(?:don't|do not) (?:touch|change|edit))"
    r"|\bleave(?= .{1,60} (?:alone|as it is|as is|unchanged|untouched))"
    r"|(?:^|(?<=[,;.—] )|(?<=\())(?:(?![,;.—] ).){0,80}?"
    r"\b(?:не трога\w+|не меня\w+|оставь\w*|трогать не|менять не))"
    r"\b.*?(?=[,;:!)]|\.\s|\.?$)",
    re.IGNORECASE,
)

# A verb is only spoken of if its sentence has one of these before it. In Russian it is then an infinitive.
SUPPOSING = re.compile(
    r"\b(?:как|если|нельзя|ли|напомни\w*|прежде чем|не (?:хочу|стоит|будем|забыть)|зачем)\b.*(?:ть|ти)$"
    r"|\b(?:how (?:to|do|can|would)|whether|remind|(?:don't|do not|not|never) (?:\w+ ){0,2}to)\b[^,]*$"
)
CALLED_OFF = re.compile(r"[^,.!?]{0,60}\b(?:не надо|не нужно|не стоит|нельзя)\W*(?:[,.!]|$)")
# These say nothing of what in a file is meant.
FILLER = _any(
    r"файл|file|папк|folder|нуж|ненуж|больш|стар|корзин|совсем|целик|можеш|плиз|need|longer|anymore|old|don|thank|спасиб"
)
FORBIDDING = re.compile(
    r"\b(?:не|нельзя|never|not|don't) (?:\w+ ){0,2}"
    r"(?:меня|измен|трога|редакт|прав|удал|change|edit|touch|modif|delet)"
    r"|только для чтения|read-only"
)

# These ask for a new file of a kind, by its ending.
FORMATS = {
    ".pdf": _any(r"pdf\b|пдф"),
    ".xlsx": _any(r"excel|[эе]ксел|xlsx\b|spreadsheet|workbook"),
    ".docx": _any(r"ворд|docx\b|(?:в|формате|документ|файл|in|as|a|to) word\b|на (?:\w+ )?бланке|letterhead"),
}
LETTERHEAD = _any(r"бланк|letterhead")
CONVERTING = _any(r"сохран|перев[ео]д|с?конверт|преобраз|экспорт|выгруз|save|convert|export|turn\b")
TRACKED = re.compile(
    r"(?i),?\s*\b(?:(?:в|с) режим\w+ (?:прав|рецензир|исправлен|отслежив)\w+(?: изменений)?"
    r"|с (?:отслеживанием|сохранением|записью) (?:изменений|правок|исправлений)|как (?:исправлени|правк)\w"
    r"|(?:(?:with|using|as|in) (?:a )?)?(?:track(?:ed|ing)?(?: the)? changes?(?: on| mode)?|redlines?))\b"
)
CLAUSE = re.compile(r"(?i)(?<!\w)(?:п\.|пункт\w*|clause|section|раздел\w*) ?(\d+(?:\.\d+)*)")
MENDING = re.compile("Fix what breaks the rule “|Исправь то, что нарушает правило «")
