"""What a notebook does in place of `foldwise train`: split, cross-validate, fit and save.

Usage: python plain_train.py FILE TARGET logistic|ridge MODEL_FILE
"""

import sys

import joblib
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

file, target, name, model_file = sys.argv[1:]
X = pd.read_csv(file)
y = X.pop(target)
strata = None if name == "ridge" else y
X_train, _, y_train, _ = train_test_split(X, y, test_size=0.2, stratify=strata, random_state=42)

numbers = list(X.select_dtypes("number"))
levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
prepare = ColumnTransformer(
    [
        ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        ("categories", levels, [column for column in X if column not in numbers]),
    ]
)
model = make_pipeline(prepare, Ridge() if name == "ridge" else LogisticRegression(max_iter=5000))
scoring = "neg_root_mean_squared_error" if name == "ridge" else "roc_auc"
print(cross_val_score(model, X_train, y_train, scoring=scoring).mean())
joblib.dump(model.fit(X_train, y_train), model_file)
