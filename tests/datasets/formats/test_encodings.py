import pytest

TOWNS = {
    "cp1251": ["город", "Тула", "Омск", "Москва"],
    "cp932": ["名前", "りんご", "みかん", "東京"],
    "gb18030": ["城市", "北京", "上海", "广州"],
    "cp1252": ["région", "Zürich", "São Paulo", "£5 café"],
}


@pytest.mark.parametrize(("encoding", "words"), TOWNS.items())
def test_a_legacy_encoding_is_found_and_shown(encoding, words, read, write, cells, said, scripted):
    name, *towns = words
    content = (f"{name};n\n" + "".join(f"{town};1\n" for town in towns)).encode(encoding)
    table = read(content)
    assert cells(table)[name] == cells(scripted(table, write(content)))[name] == towns
    note = said(table, "encoding")
    assert encoding in note and any(f'"{part}"' in note for part in " ".join(words).split())


@pytest.mark.parametrize("word", ["café", "José", "£5", "µg/m³", "North – East", "3 €", "10±2"])
def test_one_western_letter_far_down_is_not_taken_for_cyrillic(word, read):
    text = "name,amount\n" + "plain words,1\n" * 6000 + f"{word},2\n"
    assert read(text.encode("cp1252")).frame["name"].iloc[-1] == word
