"""A Gaussian process that learns how much each column matters. Only `auto` tries it."""

from foldwise.codegen.call import Call, Name, call
from foldwise.engine.models.entry import REGRESSION, Model, Setting

_KERNELS = "sklearn.gaussian_process.kernels"


def few_steps(loss: object, start: object, bounds: object) -> tuple[object, float]:
    """Tune the kernel, in a few steps only, since each takes long."""
    from scipy.optimize import minimize

    found = minimize(loss, start, jac=True, bounds=bounds, options={"maxfun": 12})
    return found.x, found.fun


def _process(setting: Setting) -> Call:
    columns = setting.params["columns"]
    lengths = [round(1.5 * columns**0.5, 1)] * columns
    smooth = call(f"{_KERNELS}:Matern", lengths, nu=1.5)
    signal = call(f"{_KERNELS}:Product", call(f"{_KERNELS}:ConstantKernel"), smooth)
    return call(
        "sklearn.gaussian_process:GaussianProcessRegressor",
        call(f"{_KERNELS}:Sum", signal, call(f"{_KERNELS}:WhiteKernel", 0.1)),
        optimizer=Name(f"{__name__}:few_steps"),
    )


GAUSSIAN_PROCESS = Model(
    name="gaussian-process",
    title="Gaussian process",
    help="A smooth surface through the rows, with a length scale for each column.",
    tasks=REGRESSION,
    estimator=_process,
    space=lambda task, spread: {},
    seconds=lambda rows, width, params: rows * rows * (width + 4) * 1.4e-7,
    scales=True,
    scales_target=True,
    sparse=False,
    weights=False,
)
