"""A principal component analysis as code that gives the same numbers without foldwise."""

from collections.abc import Sequence

from foldwise.analyses.components.problem import ComponentsProblem, pca_call, preparation_call
from foldwise.analyses.components.result import ComponentsResult
from foldwise.analyses.matrix import with_model
from foldwise.codegen.source import Source
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import Section, opening
from foldwise.runs.store.run import StoredRun

_RESULTS = '''\
pca = pipeline["model"]
explained_variance_ratio = pca.explained_variance_ratio_.tolist()
names = [f"component_{number + 1}" for number in range(pca.n_components_)]
loadings = pd.DataFrame(pca.components_, index=names, columns=terms)
print("explained_variance_ratio", explained_variance_ratio)


def predict(rows):
    """Return the coordinates of some rows, such as `data`."""
    return pd.DataFrame(pipeline.transform(rows[features]), rows.index, names)
'''


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: ComponentsProblem = run.problem()
    result: ComponentsResult = run.result()
    first = opening(run, source, files)
    model = pca_call(problem, result.kept, len(result.terms))
    fit = [
        source.assign("pipeline", with_model(preparation_call(problem), model)),
        f"pipeline.fit({problem.sample_code(source)})",
    ]
    source.name("pandas:DataFrame")
    is_plain = result.terms == result.features
    terms = "terms = features" if is_plain else source.assign("terms", list(result.terms))
    return [
        *first,
        Section("Find the components.", "\n".join(fit)),
        Section("Describe them.", f"{terms}\n{_RESULTS.rstrip()}"),
    ]
