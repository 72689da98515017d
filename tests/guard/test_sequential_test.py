from fractions import Fraction

from rwverify.guard.sequential_test import SequentialTest


def test_sign_test_respects_false_positive_rate():
    path_counts, rejection_probability = {0: 1}, Fraction(0)
    for sample_count in range(1, 61):
        path_counts = {
            k: path_counts.get(k, 0) + path_counts.get(k - 1, 0) for k in range(sample_count + 1)
        }
        for event_count in list(path_counts):
            if SequentialTest(1 / 2, (0.75, 0.97), 3, sample_count, event_count).is_rejected:
                rejection_probability += Fraction(path_counts.pop(event_count), 2**sample_count)
    assert 0 < 3 * rejection_probability <= Fraction(1, 2_000)
