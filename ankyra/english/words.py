"""The closed classes of English, and the open-class words whose meaning departs from the usual pattern."""

from typing import NamedTuple


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = _set(
    """about above across after against along among around as at before behind below beneath beside between beyond by
    during for from in inside into near of off on onto out outside over through to toward towards under until up upon
    via with within without down"""
)
PARTICLES = _set("in on off out up down over inside outside")
PLACE_PREPOSITIONS = _set("above at behind below beneath beside from in inside near on outside over under within")

# A pronoun that quantifies is a determiner and a noun in one word.
QUANTIFIER_PRONOUNS = {
    determiner + ending: (determiner, "thing" if ending == "thing" else "person")
    for determiner in ("every", "any", "some", "no")
    for ending in ("one", "body", "thing")
}
SUBJECT_PRONOUNS = _set("he she it they")
REFLEXIVES = _set("himself herself itself themselves themself")
OBJECT_PRONOUNS = _set("him her it them") | REFLEXIVES
# Each possessive, and the pronoun that stands for its owner.
POSSESSIVES = {"his": "he", "her": "she", "its": "it", "their": "they"}
RELATIVES = _set("who that which whom")
AUXILIARIES = _set("is are does do has have")
FUNCTION_WORDS = (
    PREPOSITIONS
    | SUBJECT_PRONOUNS
    | OBJECT_PRONOUNS
    | RELATIVES
    | AUXILIARIES
    | frozenset(QUANTIFIER_PRONOUNS)
    | _set("a an the all every each any no not and or nor neither either both if then than more less what there also")
    | frozenset(POSSESSIVES)
    | _set("only always never where some , 's")
)
SYNONYMS = {
    "when": "if",
    "whenever": "if",
    "provided that": "if",
    "as long as": "if",
    "no one": "nobody",
    "no-one": "nobody",
    **dict.fromkeys(("iff", "exactly when", "precisely when"), "if and only if"),
    "whoever": "everyone who",
    "those who": "people who",
    "next to": "beside",
    "he or she": "he",
    "him or her": "him",
    "his or her": "his",
    "none of": "no of",
    "every one of": "each of",
    ";": ", and",
    # Elsewhere "but" may mean "except".
    **{f"but {word}": f"and {word}" for word in (*AUXILIARIES, "not", "it", "he", "she", "they")},
    **{f"{verb}nt": f"{verb} not" for verb in AUXILIARIES},
    **{
        f"{shade} {colour}": f"{shade}-{colour}"
        for shade in ("light", "dark", "pale", "deep")
        for colour in ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "grey", "gray")
    },
}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
# Each bound on a number: its operator, and what it adds to the number.
_BOUNDS = {
    **dict.fromkeys(("at least", "no fewer than"), (">=", 0)),
    **dict.fromkeys(("at most", "no more than"), ("<=", 0)),
    **dict.fromkeys(("exactly", "precisely"), ("=", 0)),
    "more than": (">=", 1),
    "fewer than": ("<=", -1),
}


class Count(NamedTuple):
    operator: str
    number: int
    plural: bool
    comparative: bool = False


COUNTS = {
    f"{bound} {spelled}": Count(operator, number + shift, number > 1, "than" in bound)
    for bound, (operator, shift) in _BOUNDS.items()
    for number, word in enumerate(_NUMBERS.split(), 1)
    for spelled in (word, number)
} | {"one and only one": Count("=", 1, False)}
# Phrases that act as one word, each with its role.
FIXED_PHRASES = {
    **dict.fromkeys(COUNTS, "count"),
    **dict.fromkeys(("but not both", "and not both"), "not both"),
    **{f"the same {noun} as": "same as" for noun in ("person", "individual", "thing")},
    **{f"a different {noun} {link}": "other than" for noun in ("person", "individual") for link in ("from", "than")},
}
HEDGES = frozenset(
    phrase.replace("-", " ")
    for phrase in _set(
        """in-general in-theory in-principle on-average as-a-rule at-times by-default in-training in-name in-waiting
        in-disguise in-spirit on-paper kind-of sort-of type-of"""
    )
)

MODALS = _set("can could may might must shall should will would ought cannot cant wont")
_OUTSIDE = {
    "is a vague or partial quantity": """most many much few fewer several enough plenty lot lots majority minority
        half almost nearly approximately roughly mostly mainly largely partly various numerous none certain
        countless multiple sundry somewhat somewhere nowhere everywhere anywhere""",
    "says how often or how surely, which is not a plain fact": """usually often sometimes seldom rarely
        normally typically generally frequently occasionally commonly ordinarily hardly scarcely barely ever probably
        possibly perhaps maybe likely unlikely allegedly apparently supposedly reportedly presumably seemingly
        arguably purportedly ostensibly potentially necessarily formerly previously once longer""",
    "makes an exception or a restriction": """unless except excepting excluding exception exceptions otherwise
        else other others another besides but yet barring lest albeit unlike minus plus
        solely exclusively just alone notwithstanding despite although though
        however instead rather regardless even iff vice versa respectively""",
    "is not in the present tense": "was were did had been be being yesterday ago",
    "points outside the sentence": """i me my mine we us our you your yours am this these those such same here latter
        aforementioned foregoing so too likewise""",
    "is a possessive pronoun; name the owner": "hers theirs whose",
    "links or asks in a way that the grammar lacks": """because since therefore thus hence while whereas whether
        why how whatever whichever wherever suppose supposing assume assuming imagine together etc per versus
        whilst whereby wherein thereof therein herein hereby till including""",
    'is a number, and the grammar counts only as in "at least two", up to twelve': """zero one two three
        four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
        twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen hundreds thousands
        millions dozens twice""",
    'is read only as in "at least two", up to twelve': "least",
}
REFUSED = {word: why for why, words in _OUTSIDE.items() for word in words.split()}
REFUSED.update(dict.fromkeys(MODALS, "is a modal, and the grammar reads only what is so"))

# Nouns that range over everything.
EMPTY_NOUNS = _set("person thing")
# Before a number or a capital letter, these make a name: "room 101".
LABELS = _set("room type form section article class grade stage level phase group plan unit ward gate route tier part")
# "The first rule is wrong" is about the text, and may take back any of it.
ABOUT_THE_TEXT = _set(
    "rule rules statement statements sentence sentences premise premises assumption assumptions fact facts text"
)
PARTS_OF_A_TEXT = _set("line lines paragraph claim claims point item clause part")
UNTRUTHS = _set("false untrue lie myth hoax")
ORDINALS = _set("first second third last final previous preceding following next earlier")
PLURAL_MODIFIERS = _set("sales sports arms savings customs securities benefits claims admissions goods")
PLURALS_WITH_OWN_SENSE = _set("glasses goods customs damages savings spirits manners means quarters spectacles")
IRREGULAR_PLURALS = {"people": "person", "oxen": "ox", "dice": "die"}

# Before a noun, these do not mean "both": they cancel it, suspend it, or say what it deals with.
BINDING_MODIFIERS = _set(
    """former past previous prior erstwhile onetime sometime ex retired future prospective potential possible probable
    aspiring budding intended expected planned proposed pending presumptive presumed assumed alleged accused suspected
    supposed purported reputed putative apparent ostensible seeming claimed rumored rumoured professed so-called
    would-be self-styled self-proclaimed wannabe fake false faux phony phoney bogus sham mock counterfeit forged
    fabricated imitation artificial synthetic simulated virtual pseudo quasi pretend pretended feigned imaginary
    imagined fictional fictitious mythical hypothetical nonexistent non toy model stuffed plastic rubber stone
    paper chocolate cartoon dummy replica spurious fraudulent honorary nominal acting deputy assistant associate
    trainee apprentice candidate interim failed attempted aborted cancelled canceled revoked expired lapsed void
    invalid annulled rescinded terminated suspended disbarred dismissed fired deposed ousted defunct disqualified
    unlicensed missing absent lost draft tentative provisional questionable doubtful dubious unconfirmed unproven
    disputed reported rejected withdrawn repealed overturned expelled discharged reformed recovered cured
    resigned defeated abandoned discontinued nominated designated promised scheduled anticipated projected estimated
    desired faked staged disguised perceived impersonated impending upcoming eventual hopeful plush miniature
    partial semi anti criminal patient civil incoming outgoing expectant illusory conceivable improbable plausible
    unreal"""
)
# Any other participle may have ended what its noun says, as in "evicted tenant", or never begun it.
LASTING_PARTICIPLES = _set(
    """licensed registered certified qualified trained skilled experienced educated insured enrolled employed married
    signed written printed sealed stamped approved verified authorized authorised accredited paid completed finished
    vaccinated infected injured wounded tired bored excited worried frightened scared talented gifted dedicated
    motivated respected trusted armed locked closed opened broken damaged stolen used cooked baked boiled fried
    frozen dried striped spotted colored coloured encrypted secured protected covered domesticated elected"""
)
# A wooden table is a table, but a wooden horse is no horse.
MATERIALS = _set("wooden golden bronze marble ceramic mechanical robotic electric inflatable")
CREATURES = _set(
    """animal bird dog cat horse cow pig sheep goat duck goose hen rabbit mouse rat lion tiger bear wolf fox elephant
    monkey ape snake frog owl eagle parrot swan shark whale spider bug badger"""
)
IDIOMS = frozenset({("hot", "dog"), ("flying", "fox"), ("red", "herring"), ("red", "panda"), ("white", "elephant")})
# Before the noun for a doer, these may say how the thing is done: a heavy smoker.
OF_MANNER = _set("good bad poor great big heavy light hard fast slow quick beautiful occasional frequent")
# These measure against their noun: a small elephant is no small animal.
RELATIVE = OF_MANNER | _set("small large little tiny huge tall short long old young skilful skillful excellent")
# A doctor in these is no doctor.
FICTIONS = _set("play film movie story novel book fiction dream game show series television tv stage opera legend")
# The noun and the adjective mean the same.
NOUN_AND_ADJECTIVE = _set(
    """human mortal immortal adult male female vegetarian vegan diabetic asthmatic alcoholic liquid solid resident
    native innocent senior juvenile adolescent liberal conservative socialist feline canine"""
)
LANGUAGE = ("ish", "ese", "french", "german", "greek", "dutch", "russian", "italian", "korean", "thai", "czech")
# These hold of a group or a kind, and not of each member.
COLLECTIVE = _set(
    """married engaged divorced related similar different alike equal identical distinct separate parallel adjacent
    opposite compatible incompatible connected linked close equivalent consistent inconsistent friend enemy sibling
    brother sister cousin twin spouse partner colleague neighbor neighbour rival classmate roommate teammate coworker
    relative lover ally competitor opponent couple pair team meet marry agree disagree differ collide interact match
    gather fight argue overlap conflict cooperate collaborate compete combine mix share intersect
    stranger comparable acquainted exchange swap trade"""
)
OF_GROUPS = _set("gather assemble unite disperse surround encircle outnumber elect form constitute alike unanimous")
OF_KINDS = _set("extinct rare common widespread scarce abundant plentiful endangered diverse species")
# With these, "tickets are available" means some tickets.
OF_OCCASIONS = _set("available present missing absent nearby")
# With these, "Ann and Ben like Carl" holds of each.
DISTRIBUTIVE_VERBS = _set("like love hate know need want speak see trust admire fear respect understand visit teach")
# Their object need not exist: whoever needs a visa has none.
OPAQUE = _set(
    """need want seek lack require owe request demand expect await deserve desire wish hope look search wait ask apply
    eligible ineligible entitled qualify liable prevent avoid refuse resemble imitate impersonate miss
    act serve pose"""
)
# After these verbs, and before these nouns, a number measures and does not count.
MEASURING_VERBS = _set("cost weigh earn measure last span matter count equal total exceed")
UNITS = _set(
    """time second minute hour day week month year decade century dollar euro cent pound penny percent point degree
    metre meter kilometre kilometer centimetre centimeter millimetre millimeter mile yard foot inch acre hectare
    gram kilogram kilo milligram ounce ton tonne litre liter millilitre milliliter gallon pint cup unit calorie
    third quarter half pair kind type sort"""
)
# Their object surely exists.
HOLDING_VERBS = _set("have own hold keep contain carry wear")
REPORTING_VERBS = _set(
    """say state claim believe think know deny doubt suspect allege assert report feel hope wish fear suppose assume
    guess hear insist argue admit swear testify suggest expect imagine pretend dream mean prove show find reckon
    declare maintain write agree confirm learn notice see understand realize realise remember forget bet consider"""
)
# After these, "if" may mean "whether".
INQUIRING = _set(
    "ask wonder check tell inform decide determine inquire enquire test verify care mind sure unsure unclear uncertain"
)
GIVING_VERBS = _set("give send owe pay offer lend sell show grant tell hand")
# A French teacher need not be French.
STUDIES = _set("teacher tutor student professor speaker scholar translator learner major expert instructor")
LINKING_VERBS = _set("become remain stay get turn")
SEEMING_VERBS = _set("seem appear tend")
MODAL_BEFORE_TO = _set("have need use go suppose")

WEATHER_VERBS = _set("rain snow hail drizzle sleet thunder")
WEEKDAYS = _set("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = _set("january february march april may june july august september october november december")
TIMES = WEEKDAYS | _set(
    "noon midnight morning afternoon weekend evening night day daytime nighttime spring summer autumn winter"
)
WEATHER = TIMES | _set("sunny cloudy rainy snowy windy foggy stormy overcast humid")
# "It is cold" may speak of the weather or of a thing.
WEATHER_OR_THING = _set("cold hot warm cool chilly freezing dark light late early dry wet icy")

PERSON_NOUNS = _set(
    """person man woman child boy girl baby adult minor parent mother father son daughter brother sister sibling spouse
    wife husband friend student pupil teacher professor tutor doctor nurse surgeon patient tenant landlord lessee
    lessor buyer seller customer client employee employer worker manager applicant candidate citizen resident voter
    member lawyer judge juror witness defendant plaintiff victim suspect officer driver owner user guest visitor
    author borrower passenger guardian neighbor neighbour colleague boss chef pilot coach athlete king queen"""
)
