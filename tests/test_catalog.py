"""The catalogue against the same tricks written independently, deal for deal."""

import examples
import pytest

from sleightless import HELD, STANDARD, Pile, Procedure, SleightlessError, catalog
from sleightless.engines.play import play
from sleightless.engines.runner import Runner
from sleightless.language.decisions import RandomDealer


def test_the_catalogue_lists_exactly_its_entries_and_each_explains_itself():
    entries = {name: p for name, p in vars(catalog).items() if isinstance(p, Procedure)}
    assert sorted(entries) == sorted(catalog.__all__)
    for name, p in entries.items():
        assert p.name == name and all(parameter in p.__doc__ for parameter in p.parameters)
        assert any(step.narration for step in play(p, seed=1).steps)


@pytest.mark.parametrize(
    ("entry", "other"),
    [
        (catalog.kruskal, examples.kruskal_walks),
        (catalog.kruskal.using(court=10, magician=1), examples.kruskal_walks.using(court=10, magician=1)),
        (catalog.kruskal_ten, examples.kruskal_ten),
        (catalog.one_handed, examples.one_handed),
        (catalog.book_test, examples.book_test),
    ],
)
def test_an_entry_agrees_with_its_example(entry, other):
    ours, theirs = Runner(entry), Runner(other)
    for seed in range(100):
        assert ours.run(RandomDealer(seed)) == theirs.run(RandomDealer(seed))


def test_court_cards_can_count_in_full():
    p = catalog.kruskal.using(court=None, magician=1)
    run = play(p, deck=Pile(reversed(STANDARD)), ask=lambda prompt, options: 2)
    assert run.outcome is True  # the king on 1 and the queen on 2 both count to 14
    assert run.steps[-1].narration == "You ended on card 40, and I on card 40."


@pytest.mark.parametrize(("size", "choices"), [(None, 6), (8, 6), (16, 14), (32, 30)])
def test_simons_separation_at_each_size(size, choices):
    for seed in range(5):
        run = play(catalog.simon.using(size=size), seed=seed)
        assert run.outcome is HELD
        assert [d.kind for d in run.decisions] == ["shuffle"] * 2 + ["choose"] * choices


@pytest.mark.parametrize(
    ("p", "message"),
    [
        (catalog.kruskal.using(court=0), "court is 0"),
        (catalog.kruskal.using(magician=53), "magician is 53"),
        (catalog.kruskal_ten.using(cards="AS 2S"), "cards holds only 2"),
        (catalog.simon.using(size=7), "size is 7"),
        (catalog.book_test.using(upper="AS"), "the packet has 5 cards"),
    ],
)
def test_a_set_up_that_makes_no_sense_is_refused(p, message):
    with pytest.raises(SleightlessError, match=message):
        play(p)
