import numpy as np
import pandas as pd
import pytest

PHRASES = {
    "Chinese": (
        "服务很棒",
        "再也不来",
        ["点了外卖", "晚上八点", "带着孩子", "在公司附近", "第一次尝试"],
    ),
    "Japanese": (
        "おいしかった",
        "まずかった",
        ["駅の近くで", "友達と", "昼ごはんに", "雨の日に", "初めて"],
    ),
    "Thai": ("อร่อยมาก", "แย่ที่สุด", ["เมื่อวาน", "กับเพื่อน", "ใกล้บ้าน", "ตอนเย็น", "ครั้งแรก"]),
}


@pytest.mark.parametrize("language", PHRASES)
def test_text_without_spaces_is_learned_from(run_training, language):
    good, bad, filler = PHRASES[language]
    random = np.random.default_rng(0)
    liked = random.integers(2, size=150)
    reviews = [
        "".join(random.permutation([good if each else bad, *random.choice(filler, 5)]))
        for each in liked
    ]
    frame = pd.DataFrame({"review": reviews, "x": random.normal(size=150), "y": liked})
    result = run_training(frame, target="y").result
    assert "review" in result.features
    assert result.cv.metrics["roc_auc"] > 0.98
