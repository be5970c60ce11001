import io
import json
import stat
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from nomint.context import cache
from nomint.context.loading import DEFAULT_ENCODER, load_encoder
from nomint.context.progress import reporting_to
from nomint.context.vectors import ContextVectors
from nomint.context.windows import UNIT, WINDOW, Windows
from nomint.corpus.model import Sentence
from nomint.errors import InputError
from nomint.examples import Example
from nomint.model_state import JSON_ENTRY, load_state
from tests.context.tiny import HEADS, PIECES, SIZE, weights, write_model
from tests.outside import encoder_model


def marked(text):
    """An example whose target stands in brackets."""
    start, end = text.index("["), text.index("]") - 1
    sentence = Sentence(text.replace("[", "").replace("]", ""))
    return Example("", sentence=sentence, start=start, end=end)


def vectors(encoder, *texts, pair=False):
    return ContextVectors(str(encoder), pair).fit_transform(list(map(marked, texts)))


def encoded_by(work):
    totals = [0]
    with reporting_to(lambda doing, done, total: totals.append(total)):
        work()
    return totals[-1]


def by_hand(pieces, first_position, layers):
    stored = weights()

    def linear(x, at):
        return x @ stored[f"{at}.weight"].T + stored[f"{at}.bias"]

    def norm(x, at):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * stored[f"{at}.LayerNorm.weight"] + stored[f"{at}.LayerNorm.bias"]

    x = stored["embeddings.word_embeddings.weight"][list(map(PIECES.index, pieces))]
    x += stored["embeddings.position_embeddings.weight"][first_position:][: len(pieces)]
    x = norm(x + stored["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for at in (f"encoder.layer.{number}" for number in range(layers)):
        parts = [linear(x, f"{at}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = zip(*(np.hsplit(part, HEADS) for part in parts), strict=True)
        seen = np.hstack([softmax(q @ k.T / (SIZE / HEADS) ** 0.5, 1) @ v for q, k, v in heads])
        x = norm(x + linear(seen, f"{at}.attention.output.dense"), f"{at}.attention.output")
        inner = linear(x, f"{at}.intermediate.dense").clip(0)
        x = norm(x + linear(inner, f"{at}.output.dense"), f"{at}.output")
    return x


@pytest.mark.parametrize(("family", "first_position"), [("bert", 0), ("roberta", 2)])
def test_vectors_are_the_means_of_the_words_pieces_in_the_upper_layer(tiny, family, first_position):
    write_model(tiny, family)
    pieces = ["[CLS]", "a", "«", "t", "##v", "-", "a", "##d", "##s", "»", ".", "[SEP]"]
    right = by_hand(pieces, first_position, layers=3)
    found = vectors(tiny, "A «[TV-ads]».", pair=True)[0]
    assert found == pytest.approx([*right[3:5].mean(0), *right[6:9].mean(0)], abs=0.12)


def test_a_vector_depends_neither_on_its_company_nor_on_the_cache(tiny, tmp_path, monkeypatch):
    texts = ["The [sale] fell.", "A [sale] of a long list of things.", "The sale [fell]."]
    together = vectors(tiny, *texts)
    assert (vectors(tiny, *texts) == together).all()
    monkeypatch.setenv("NOMINT_CACHE", str(tmp_path / "another"))
    assert (np.vstack([vectors(tiny, text) for text in texts[::-1]]) == together[::-1]).all()
    assert len(np.unique(together, axis=0)) == 3


def test_a_sentence_is_encoded_once_for_all_its_words_and_all_processes(tiny):
    script = (
        "import sys; from nomint.context.loading import load_encoder;"
        "load_encoder(sys.argv[1]).span_vectors([('A sale ' + 'a ' * n, 0, 1) for n in range(60)])"
    )
    command = [sys.executable, "-c", script, tiny]
    processes = [subprocess.Popen(command, stderr=subprocess.PIPE) for _ in range(3)]
    assert [(each.communicate()[1], each.returncode) for each in processes] == [(b"", 0)] * 3
    assert encoded_by(lambda: vectors(tiny, *("A  [sale] " + "a " * n for n in range(60)))) == 0
    assert encoded_by(lambda: vectors(tiny, "[A] new sale", "A new [sale]")) == 1


def test_the_cache_is_private_holds_no_text_and_drops_the_oldest(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_SENTENCES", 2)
    vectors(tiny, "[secret] one")
    vectors(tiny, "[secret] two", "[secret] three")
    (database,) = tmp_path.glob("cache/**/vectors.sqlite3")
    assert stat.S_IMODE(database.parent.stat().st_mode) == 0o700
    assert b"secret" not in database.read_bytes()
    assert encoded_by(lambda: vectors(tiny, "[secret] two", "[secret] three")) == 0
    assert encoded_by(lambda: vectors(tiny, "[secret] one")) == 1


def test_a_damaged_cache_is_named_and_gone_without(tiny, tmp_path, caplog):
    before = vectors(tiny, "A [sale]")
    next(tmp_path.glob("cache/**/vectors.sqlite3")).write_bytes(b"damaged" * 999)
    assert (vectors(tiny, "A [sale]") == before).all()
    assert "vectors.sqlite3: file is not a database" in caplog.text


def test_a_long_sentence_is_read_round_the_target(tiny):
    near, far = "a " * WINDOW, "b " * 5000
    same, other, nearby = (
        f"{far}{near}a [sale] {near}{far}",
        f"{far.replace('b', 'c')}{near}a [sale] {near}",
        f"{far}{near}c [sale] {near}{far}",
    )
    assert encoded_by(lambda: vectors(tiny, same)) == 1
    found = vectors(tiny, same, other, nearby)
    assert (found[0] == found[1]).all()
    assert (found[0] != found[2]).any()


@given(st.integers(1, 400), st.data())
def test_every_word_has_a_quarter_window_of_context_on_each_side(length, data):
    at = data.draw(st.integers(0, length - 1))
    text = " ".join(f"{number:03}" for number in range(length))
    ((window, place),) = Windows(text).places(4 * at, 4 * at + 3)
    words = window.split()
    assert int(words[place]) == at
    assert len(words) == min(length, WINDOW)
    assert place >= min(at, WINDOW // 4)
    assert len(words) - place >= min(length - at, WINDOW // 4)


def test_any_text_gives_finite_vectors(tiny):
    encoder = load_encoder(str(tiny))

    @given(st.text(st.characters(), max_size=30), st.integers(1, 200))
    def check(text, times):
        spans = [(text * times, *unit.span()) for unit in UNIT.finditer(text)]
        found = encoder.span_vectors(spans)
        assert np.isfinite(found).all()
        assert found.any(axis=1).all()

    check()


def test_accents_written_apart_change_nothing(tiny):
    text = "La [aprobación] llegó."
    first, second = vectors(tiny, text, unicodedata.normalize("NFD", text))
    assert (first == second).all()


def test_without_a_sentence_the_lemmas_are_read(tiny):
    pair = ContextVectors(str(tiny), pair=True).fit()
    bare = pair.transform([Example("sale", "real estate")])
    assert (bare == vectors(tiny, "[real estate sale]", pair=True)).all()
    assert pair.transform([]).shape == (0, 2 * SIZE)


def test_the_real_encoder_tells_two_senses_of_a_word_apart():
    encoder_model()
    money = ["The [bank] raised its interest rate.", "She got a loan from the [bank]."]
    river = ["We fished from the [bank] of the river.", "Reeds grow on the stream's muddy [bank]."]
    model = clone(make_pipeline(ContextVectors(DEFAULT_ENCODER), LogisticRegression()))
    model.fit(list(map(marked, money + river)), ["money", "money", "river", "river"])
    new = ["El [banco] cobra comisiones por la cuenta.", "The boat drifted to the far [bank]."]
    assert model.predict(list(map(marked, new))).tolist() == ["money", "river"]


def test_a_model_stored_in_a_later_format_is_refused():
    stored = io.BytesIO()
    written = json.dumps({"format": 2, "state": {}}).encode()
    np.savez(stored, **{JSON_ENTRY: np.frombuffer(written, np.uint8)})
    with pytest.raises(InputError, match=r"stored in format 2.*Upgrade Nomint"):
        load_state(io.BytesIO(stored.getvalue()))


def test_a_short_texts_vector_is_the_same_whatever_is_read_with_it(tiny):
    encoder = load_encoder(str(tiny))
    texts = [*PIECES[5:], " ".join(PIECES[5:8]), "", "the " * 900]
    together = encoder.text_vectors(texts)
    for text in texts:
        assert together[text].tolist() == encoder.text_vectors([text])[text].tolist()
    assert len({vector.tobytes() for vector in together.values()}) > 3
