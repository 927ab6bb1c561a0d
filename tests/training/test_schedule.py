import pytest

from tagger.config import TrainConfig
from tagger.training.schedule import EarlyStopping, Schedule


def test_more_data_means_fewer_epochs_but_more_steps():
    schedules = [
        Schedule.fit(TrainConfig(), 10**power, 10 ** (power - 1), False) for power in range(3, 8)
    ]
    epochs, steps = [s.epochs for s in schedules], [s.steps for s in schedules]
    assert epochs == sorted(epochs, reverse=True) and epochs[-1] >= 3
    assert steps == sorted(steps) and steps[0] >= 400


@pytest.mark.parametrize(
    ("tokens", "is_characters", "has_vectors", "expected"),
    [
        (400_000, False, False, (0.004, 0.3, 0.15, 0)),
        (100_000, False, False, (0.004, 0.4, 0.15, 0)),
        (100_000, True, False, (0.004, 0.5, 0.15, 0)),
        (200_000, False, True, (0.002, 0.3, 0.15, 0)),
        (200_000, True, True, (0.002, 0.3, 0.325, 0.5)),
        (1000, False, True, (0.002, 0.3, 0.5, 1)),
    ],
)
def test_less_text_means_more_dropout_or_more_reliance_on_vectors(
    tokens, is_characters, has_vectors, expected
):
    found = Schedule.fit(TrainConfig(), tokens, tokens // 10, is_characters, has_vectors)
    assert found.lr == expected[0]
    settings = found.dropout, found.swap_mentions, found.reliance
    assert settings == pytest.approx(expected[1:], abs=0.006)


def test_few_long_sentences_get_the_steps_that_they_can_make_and_more_epochs():
    short, long = (Schedule.fit(TrainConfig(), 3000, sentences, False) for sentences in (300, 4))
    assert long.steps_per_epoch == 2 and long.epochs > 2 * short.epochs


def test_the_rate_rises_to_the_config_and_falls_to_zero_for_a_transformer_or_else_to_half():
    config = TrainConfig(epochs=2, lr=0.5)
    places = ((1, 1), (1, 3), (2, 1), (2, 18))
    schedules = Schedule.for_transformer(config, 1000), Schedule.fit(config, 1000, 100, False)
    to_zero, to_half = ([schedule.rate(*at, 19) for at in places] for schedule in schedules)
    assert to_zero == pytest.approx([0.25, 0.5, 0.25, 0.5 / 36])
    assert to_half == pytest.approx([0.25, 0.5, 0.375, 0.25 + 0.25 / 36])


def test_early_stopping_waits_out_zeros_and_keeps_the_later_of_equals():
    stopping = EarlyStopping(patience=2)
    seen = [(stopping.is_best(s), stopping.should_stop) for s in (0, 0, 0, 0.5, 0.4, 0.6, 0.6, 0.5)]
    assert [best for best, _ in seen] == [True, True, True, True, False, True, True, False]
    assert [stop for _, stop in seen] == [False] * 7 + [True]
