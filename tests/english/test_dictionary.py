"""The tables as Ankyra reads them, against the library that they come with."""

import subprocess
import sys

import lemminflect
from lemminflect import Inflections, Lemmatizer

from ankyra.inquiry.dictionary import inflections_of, lemmas_of

TAGS = ("NNS", "VBD", "VBN", "VBG", "VBZ")


def test_the_entries_are_the_librarys(step=17):
    listed = [*Lemmatizer()._getLemmaDict(), *Inflections()._getInflDict()]
    mended = [*Lemmatizer()._getOverridesDict(), *Inflections()._getOverridesDict()]
    odd = ["", ",", "#", "cat,noun", "zzzz", "ёж", "can", "may", "will", "shall", "must", "ought", "dare", "be", "'d"]
    for word in map(str.lower, [*listed[::step], *mended, *odd]):
        assert list(lemmas_of(word).items()) == list(lemminflect.getAllLemmas(word).items()), word
        ours, theirs = inflections_of(word), lemminflect.getAllInflections(word)
        assert list(map(ours.get, TAGS)) == list(map(theirs.get, TAGS)), word


def test_a_small_text_loads_no_numpy():
    script = "import sys, ankyra; ankyra.ask('All cats purr. Tom is a cat. Does Tom purr?', model='builtin')"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'numpy' not in sys.modules"], check=True)
