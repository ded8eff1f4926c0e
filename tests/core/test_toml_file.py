import pytest

from sabatier import InputError
from sabatier.core.source import Source
from sabatier.core.toml_file import Strict, read_toml


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("a = 1\r\nb =\xa02\r\n", r"Correct the line 'b =\xa02'."),
        ("a = “x”\n", r"Correct the line 'a = \u201cx\u201d'."),
        ('a = "C:\\Users"\n', "A path with backslashes needs single quotes."),
        ("a = [1,\n", "Close the last quote or bracket."),
    ],
)
def test_a_fault_of_syntax_is_shown(text, cure):
    with pytest.raises(InputError) as refusal:
        read_toml(Source("t.toml", text.encode()), Strict)
    assert str(refusal.value).endswith(cure)
