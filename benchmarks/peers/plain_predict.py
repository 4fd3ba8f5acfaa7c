"""What a notebook does in place of `foldwise predict`: load, predict and write.

Usage: python plain_predict.py MODEL_FILE FILE OUTPUT
"""

import sys

import joblib
import pandas as pd

model_file, file, output = sys.argv[1:]
model, rows = joblib.load(model_file), pd.read_csv(file)
if hasattr(model, "predict_proba"):
    probabilities = model.predict_proba(rows)
    rows["prediction"] = model.classes_[probabilities.argmax(axis=1)]
    rows[[f"probability_{label}" for label in model.classes_]] = probabilities
else:
    rows["prediction"] = model.predict(rows)
rows.to_csv(output, index=False)
