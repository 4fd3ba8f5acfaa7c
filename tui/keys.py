"""The one key table. The footer, the help, the command palette and the manual follow from it."""

from collections.abc import Mapping
from dataclasses import replace

from textual.binding import Binding

from foldwise.errors import InputError
from foldwise.screens.key import DIALOGS, EVERYWHERE, MOVING, Key
from foldwise.widgets import keys
from foldwise.widgets.key_names import is_typed


def _row(binding: Binding) -> Key:
    return Key(str(binding.id), binding.key, binding.action, binding.description)


_SECTIONS = {
    EVERYWHERE: (
        Key("go_data", "1", "data", "Go to Data: the table, and how it was read"),
        Key("go_explore", "2", "explore", "Go to Explore: columns, pairs and alerts"),
        Key("go_model", "3", "model", "Go to Model: what to learn, and how"),
        Key("go_results", "4", "results", "Go to Results: how good the model is"),
        Key("go_runs", "5", "runs", "Go to Runs: past and running jobs"),
        Key("next_tab", "right_square_bracket", "next tab", "Go to the next tab"),
        Key("previous_tab", "left_square_bracket", "previous tab", "Go to the previous tab"),
        Key("run", "r", "run", "Train the model in the form"),
        Key("compare", "c", "compare", "Rank the models that suit the table, on the same folds"),
        Key("race", "Z", "race", "Compare more quickly: drop poor models after a fold or two"),
        Key("leaderboard", "b", "leaderboard", "Go to the leaderboard of this run, or the latest"),
        Key("auto", "a", "auto", "Find the best model that a time budget allows"),
        Key("shuffle", "S", "shuffle", "Use shuffled rows in place of a guessed split, or go back"),
        Key("cancel", "x", "cancel", "Cancel the job; a search keeps its best so far"),
        Key("skip", "X", "skip", "Skip the candidate that is being fitted"),
        Key("open_test", "t", "test set", "Open the sealed test set (it asks first)"),
        Key("predict", "p", "predict", "Predict on a file, or on typed values"),
        Key("check", "W", "check", "Check the model on new rows: drift, scores and retraining"),
        Key("export", "e", "export", "Export a script, notebook, model, report or spec"),
        Key("open", "o", "open", "Open a file or a sample"),
        *map(_row, (keys.FILTER, keys.BACK, keys.ZOOM, keys.COPY)),
        Key("theme", "ctrl+t", "theme", "Switch to the next theme"),
        Key("palette", "colon,ctrl+p", "commands", "Find a command by its name"),
        _row(keys.HELP),
        Key("suspend", "ctrl+z", "suspend", "Go back to the shell until you type fg"),
        _row(keys.QUIT),
    ),
    MOVING: tuple(map(_row, keys.MOVING)),
    "Data": (
        _row(keys.SORT),
        Key("find", "f", "find", "Find a value in any cell"),
        Key("find_next", "n", "next", "Go to the next cell that holds it"),
        Key("jump", "C", "column", "Jump to a column by its name"),
        Key("duplicates", "d", "duplicates", "Show only the rows that have a copy, or all again"),
        Key("kind", "K", "kind", "Read this column as another kind"),
        Key("missing", "M", "missing", "Read a value of this column as missing"),
        Key("make_target", "T", "target", "Make this column the target"),
        Key(
            "groups", "F", "groups", "Count this column's values, with means and the target's rate"
        ),
        Key("side_pane", "i", "column", "Show or hide the pane that describes this column"),
        Key("pin", "P", "pin", "Keep this column in view while the others scroll, or let it go"),
        Key("derive", "equals_sign", "derive", "Make a new column from the others"),
        Key("join", "J", "join", "Add the columns of another table, looked up by keys"),
        Key("append", "A", "append", "Add the rows of another file"),
        Key("rename", "R", "rename", "Rename this column"),
        Key("where", "O", "only", "Keep only the rows that pass a condition, for training too"),
        Key("edit_step", "enter", "edit", "Edit this step"),
        Key("switch_step", "space", "on or off", "Switch this step off, or on again"),
        Key("remove_step", "delete,backspace", "remove", "Remove this step"),
        Key("undo_step", "u", "undo", "Take back the last change to the steps"),
        Key("save_table", "w", "save", "Save the listed rows as CSV, Parquet or xlsx"),
        Key("drift", "D", "drift", "Find how another file's rows differ from these"),
        Key("score_column", "E", "score", "Score this column as predictions of another"),
    ),
    "Explore": (
        Key("fix", "f", "fix", "Put this alert's fix, or the previewed transform, in the form"),
        Key("undo_fix", "u", "undo", "Take the last fix back"),
        Key("preview", "v", "transform", "Preview the column's log, square root or cube root"),
        Key("measure", "m", "measure", "Switch between Pearson, Spearman and Cramér's V"),
        Key("scatter", "s", "columns", "Choose the columns of the scatter matrix"),
        Key("choose_target", "T", "target", "Choose the column to predict"),
    ),
    "Model": (
        Key("change_field", "enter", "change", "Change this field, or fold a heading"),
        Key("step_field", "right", "next choice", "Step through this field's choices"),
        Key("reset_field", "delete,backspace", "default", "Give this field its default"),
        Key("reset_form", "D", "reset all", "Give every field but the target its default"),
    ),
    "Results": (
        Key("next_view", "v", "next view", "Go to the next view of this tab"),
        Key("previous_view", "V", "previous view", "Go to the previous view of this tab"),
        Key("first_choice", "f", "change", "Change what this view shows, such as its feature"),
        Key("second_choice", "F", "change", "Change this view's second choice"),
        Key("go_on", "enter", "compute", "Compute a costly view, or choose the run to compare"),
        Key("offer", "w", "twin", "Run what this view offers, such as the unpenalised twin"),
        Key("apply_fix", "f", "fix", "Put an alert's fix into the form"),
        Key(
            "lower_threshold",
            "right,l,up,k",
            "lower",
            "Step this view's value; lower the threshold",
        ),
        Key("raise_threshold", "left,h,down,j", "raise", "Step it back; raise the threshold"),
        Key("youden", "J", "Youden", "Move the threshold to Youden's J"),
        Key("closest", "N", "nearest", "Move the threshold to the point nearest (0, 1)"),
        Key("best_f1", "B", "best F1", "Move the threshold to the best F1"),
        Key("least_cost", "C", "cost", "Move the threshold to the least cost, for your costs"),
        Key("save_threshold", "s", "save", "Save the threshold, or a stepped value such as k"),
        Key("name_part", "n", "name", "Name a cluster"),
    ),
    "Leaderboard": (
        Key("open_model", "enter", "open", "Open this model's full results"),
        Key("tune", "T", "tune", "Tune this model, by a race over its default grid"),
        Key("sort_models", "s", "sort", "Sort the models by another metric, or by their time"),
        Key("resume_all", "u", "resume", "Train the models that were stopped, or that failed"),
    ),
    "Runs": (
        Key("open_run", "enter", "open", "Open this run's results"),
        Key("tick_run", "space", "tick", "Tick this run, to plot its folds beside the others'"),
        Key("unfold", "right,l", "unfold", "List the runs of this comparison"),
        Key("fold", "left,h", "fold", "Fold this comparison into one row"),
        Key("to_form", "m", "to form", "Reopen this run's table and choices in the Model form"),
        Key("run_again", "R", "again", "Train this run again, from its stored table"),
        Key("resume", "u", "resume", "Do what is left of an interrupted or cancelled run"),
        Key("name_run", "n", "name", "Name this run"),
        Key("sort_runs", "s", "sort", "Choose the order of the runs"),
        Key("delete_run", "d,delete", "delete", "Delete this run (it asks first)"),
    ),
    DIALOGS: tuple(map(_row, keys.IN_DIALOGS)),
}

KEYS: dict[str, Key] = {
    key.action: replace(key, section=section) for section, rows in _SECTIONS.items() for key in rows
}


def remap(changes: Mapping[str, str]) -> dict[str, Key]:
    """Return the key table with the user's own keys, by action. They override the defaults.

    Dialogs and screens are never active together, so they may use the same key.
    """
    table = {action: replace(KEYS[action], keys=names) for action, names in changes.items()}
    for key in table.values():
        _check_reachable(key)
    taken = {(name, key.section == DIALOGS) for key in table.values() for name in key.names}
    for action, key in KEYS.items():
        left = ",".join(name for name in key.names if (name, key.section == DIALOGS) not in taken)
        table.setdefault(action, replace(key, keys=left))
    return {action: table[action] for action in KEYS}


def _check_reachable(key: Key) -> None:
    """Refuse keys that a text field would swallow, leaving no way out of its dialog."""
    typed = [name for name in key.names if is_typed(name) and name not in KEYS[key.action].names]
    if typed == key.names and key.action in (binding.id for binding in keys.WHILE_TYPING):
        raise InputError(f'"{key.action}" needs a key that a text field lets through, such as F2.')
