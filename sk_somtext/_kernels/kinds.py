"""The kinds of character that the word rule tells apart.

The odd ones start a word. The order matters too: the scanner takes a branch only for the kinds
from NEWLINE on, or from APOSTROPHE on if it need not report breaks.
"""

INVISIBLE = 0
MARK = 2
LETTER = 3
SEPARATOR = 4
DIGIT = 5
SPACE = 6
NEWLINE = 8
CLAUSE = 10
APOSTROPHE = 12
UNSPACED = 13  # a letter of a script that is written without spaces
QUOTE = 14  # stands inside abbreviations
EMOJI = 15
SOFT_HYPHEN = 16  # invisible, and carries a word over a line's end

# These join certain letters, and else separate.
AMPERSAND = 18
PLUS = 20
SHARP = 22
LINK = 24  # joins the spellings that a language lists

# These do the same, and else end a clause.
CLAUSE_LINK = 26
DOT = 28  # joins initials, and digits
POINT = 30  # joins digits

END = 32
UNKNOWN = 34
N_KINDS = 35
