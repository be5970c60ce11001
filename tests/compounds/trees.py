from nomint.corpus.model import Sentence, Token
from nomint.corpus.spacing import lay_out


def tree(written):
    """A sentence from words written as `lemma/UPOS/head/deprel`, with heads counted from 1."""
    tokens = []
    for word in written.split():
        form, upos, head, deprel = word.split("/")
        governor = int(head) - 1 if int(head) else None
        tokens.append(Token(form, form, upos, head=governor, deprel=deprel))
    return Sentence(lay_out(tokens, [True] * len(tokens)), tokens, "s1", "d1")
