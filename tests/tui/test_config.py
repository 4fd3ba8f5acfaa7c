import pytest

from foldwise.errors import InputError
from foldwise.tui.config import Config, config_path, read_config
from foldwise.tui.keys import KEYS, remap


def write(text):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(text)


def test_no_file_is_the_usual_config():
    assert read_config() == Config()


def test_keys_are_written_as_people_write_them():
    write('theme = "light"\n[keys]\nrun = ["F5", "!"]\nquit = "Ctrl+X"\n"move.down" = ","\n')
    config = read_config()
    keys = remap(config.key_changes())
    assert config.theme == "light"
    assert [keys[action].spelled for action in ("run", "quit", "move.down")] == [
        ["F5", "!"],
        ["Ctrl+X"],
        [","],
    ]


def test_an_action_with_a_dot_in_its_name_needs_no_quotes():
    write('[keys]\nmove.down = "n"\nrun = "R"\n')
    assert read_config().key_changes() == {"move.down": "n", "run": "R"}


def test_a_key_that_the_user_takes_leaves_its_usual_action():
    keys = remap({"run": "q"})
    assert (keys["run"].keys, keys["quit"].keys) == ("q", "ctrl+c,ctrl+q")
    assert list(keys) == list(KEYS)


def test_dialogs_and_screens_take_no_key_from_each_other():
    keys = remap({"run": "y", "predict.file": "c"})
    assert (keys["copy"].keys, keys["dialog.yes"].keys, keys["compare"].keys) == ("", "y,Y", "c")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("theme = ", "line 1|end of document"),
        ('theme = "blue"', 'theme is "dark" or "light"'),
        ('mouse = "no"', "Expected true or false, got a text in quotes in mouse"),
        ("[keys]\nrun = 5", "got a whole number in keys"),
        ('them = "dark"', 'Did you mean "theme"'),
        ('[keys]\nrnu = "R"', 'Did you mean "run"'),
        ('[keys]\nrun = "the big one"', "is not a key"),
        ('[keys]\n"dialog.close" = "q"', "a text field lets through"),
        ("[defaults]\nfolds = 1", "--folds"),
    ],
)
def test_a_fault_is_named_with_its_file(text, cause):
    write(text)
    with pytest.raises(InputError, match=cause) as raised:
        read_config()
    assert str(config_path()) in str(raised.value)
