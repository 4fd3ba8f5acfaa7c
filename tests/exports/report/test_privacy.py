import pytest

import foldwise


@pytest.mark.parametrize("target", ["left", "price"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_report_quotes_no_cell_of_a_column_that_is_not_used(
    make_shop, tmp_path, target, encoding
):
    table = make_shop()[["age", "noise", target]].astype(object)
    rows = len(table)
    table.insert(0, "name", [f"Secret Müller {row}" for row in range(rows)])
    table["illness"] = ["secret a", "Secret A", "secret b", "secret c"] * (rows // 4)
    table["salary"] = ['secret "x" secret', *range(77001, 77000 + rows)]
    table["bonus"] = table["salary"]
    table["pay"] = ["secret pay", *range(77001, 77000 + rows)]
    table.loc[3, "age"] = "unsure"
    path = tmp_path / "staff.csv"
    path.write_text(table.to_csv(index=False) + "Secret footnote\n", encoding=encoding)
    run = foldwise.train(path, target=target, drop="illness,salary,bonus,pay", folds=3, jobs=1)
    text = run.export("report", tmp_path / "report.md").read_text(encoding="utf-8")
    assert "secret" not in text.lower()
    assert "Müller" not in text
    assert "Scores by age" in text or "Scores by noise" in text
    assert "unsure" in text
