"""What a notebook shows of each public result. `report.notebook` lays it out."""

from importlib import import_module

from sabatier.report.notebook.view import View

# By the result's class, so that showing one kind of result imports nothing of the others.
VIEWS = {
    "Audit": "screening.audit",
    "Build": "runs.build",
    "Calculation": "runs.calculation",
    "Collection": "runs.collection",
    "Discovery": "formulas.discovery",
    "Dos": "runs.dos",
    "Evaluation": "models.evaluation",
    "Explanation": "explanations.explanation",
    "Model": "models.model",
    "Predictions": "models.predictions",
    "PublishedVolcano": "screening.volcano",
    "Runs": "runs.runs",
    "Screening": "screening.screening",
    "Suggestions": "screening.suggestions",
    "Survival": "screening.survival",
}


def view_of(result: object) -> View:
    home = next(VIEWS[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in VIEWS)
    module, function = home.split(".")
    view: View = getattr(import_module(f"{__name__}.{module}"), function)(result)
    return view
