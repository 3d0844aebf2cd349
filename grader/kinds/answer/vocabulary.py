"""The English words that decide whether a sentence gives one answer. `sentences.py` applies them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_UP_TO_TWENTY = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty
"""
NUMBER_WORDS = _UP_TO_TWENTY.split()  # each stands at its own value

PLURAL = r"(?:[\w-]{2,}s|children|people|men|women|mice|fish|sheep|dice|criteria|maxima|minima)"

# These may stand beside an answer without changing what it says.
NEUTRAL = _words("""
    a about altogether an ans answer approximately are be believe call cause causes class code comes correct
    count equal equals error evaluates exactly exception expression final for get gets give gives has have
    here i in is it it's its last line makes must my need needed needs number numpy object occurs of output
    overall pandas prints produces python raise raised raises result results return returned returns right
    should so take takes that the there there's therefore think this throw thrown throws to total type value
    was we were will with would you
""")

# These withdraw an answer or offer a second one, wherever they stand.
DOUBTS = _words("""
    actually alternatively also although depending depends either guess kidding maybe might oops otherwise
    perhaps possibly probably sorry unless unsure
""")

DENIALS = _words("""
    avoid avoids cannot doubt except fail fails false impossible incorrect instead neither never no none
    nor not nothing rather unlikely untrue without wrong
""")

# These make another value of the one beside them, as in "at least 9", "9 thousand" or "the string 9".
MODIFIERS = _words("""
    above after almost and before below between beyond but close could fewer greater higher if larger
    least less lower max maximum may min minimum more most near nearly next or over smaller than too tops
    under until up versus vs when
    cubed divided double doubled factorial half halved halves inverse log minus multiplied negative plus
    power reciprocal root sqrt square squared thrice triple twice
    billion billions dozen dozens eighths fifths fourths hundred hundreds hundredths million millions
    ninths quarters sevenths sixths tens tenths thirds thousand thousands thousandths trillion trillions
    thirty forty fifty sixty seventy eighty ninety twos threes fours fives nines crores lakhs extra
    dataframe reversed series sorted string transposed
""")

# Each row spells one unit. "9 hours" is no answer to a question that asks for minutes.
_UNIT_ROWS = """
    % percent percentage, $ dollar, £ pound lb, € euro, cent, ms millisecond, second sec, minute min,
    hour hr, day, week, month, year, mm millimetre millimeter, cm centimetre centimeter, m metre meter,
    km kilometre kilometer, mile, inch inches, foot feet ft, g gram, kg kilogram, ml, litre liter, bit, byte,
    kb kilobyte, mb megabyte, gb gigabyte, degree, radian
"""
UNITS = {
    spelling + plural: row.split()[0]
    for row in _UNIT_ROWS.split(",")
    for spelling in row.split()
    for plural in (["", "s"] if len(spelling) > 1 else [""])
}
