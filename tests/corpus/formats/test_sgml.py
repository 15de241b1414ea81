from hypothesis import given, settings, strategies as st

from tdtlab.corpus.formats.sgml import documents

PIECES = [
    "<DOC>",
    "</DOC>",
    "<doc>",
    "<TEXT>",
    "</TEXT>",
    "<DOCNO>",
    "<ANNOTATION>",
    "<P ",
    "<",
    ">",
    "&",
    ";",
    "&#",
    "9" * 12,
    '"',
    "=",
    "\n",
    " ",
    "a",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30))
def test_fuzzed_sgml_never_fails_or_loses_the_next_story(pieces):
    found = list(documents("".join(pieces) + "\n<DOC><DOCNO> last <TEXT> a < b & c"))
    assert found[-1][1] == {"id": "last", "text": "a < b & c"}
    assert [line for line, _ in found] == sorted(line for line, _ in found)
