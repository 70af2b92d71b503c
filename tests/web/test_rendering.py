import pytest

from rotstift.web.rendering.html import _environment


@pytest.mark.parametrize(
    ("share", "english", "german"),
    [(0.995, "99.5%", "99,5 %"), (0.95, "95%", "95 %"), (0.57, "57%", "57 %"), (0.99999, "99.999%", "99,999 %")],
)
def test_chosen_share_is_written_with_all_its_digits(share, english, german):
    written = [_environment(language).filters["exact_percent"](share) for language in ("en", "de")]
    assert written == [english, german.replace(" ", "\N{NO-BREAK SPACE}")]
