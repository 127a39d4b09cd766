"""With a catalog that translates everything, no English is left and no result changes."""

import re
from gettext import NullTranslations

import pytest
from bs4 import BeautifulSoup

import dtviz
from dtviz import explain, i18n, plots

# Notation, and names in Python, which no language translates.
UNTRANSLATED = {
    *["Ent", "Gini", "Gain", "Error", "Loss", "MSE", "IV", "index", "ratio", "after", "error"],
    *["loss", "log", "max", "eff", "CART", "ID", "SVG", "PNG", "PDF"],
}
CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ",
)


class CyrillicTranslations(NullTranslations):
    """Replaces the Latin letters outside placeholders, tags and entities."""

    def gettext(self, message):
        parts = re.split(r"(\{[^}]*\}|<[^>]*>|&\w+;)", message)
        return "".join(part if i % 2 else part.translate(CYRILLIC) for i, part in enumerate(parts))

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)

    def pgettext(self, context, message):
        return self.gettext(message)


def load(name):
    table = dtviz.datasets.load(name, language="zh")
    return table.iloc[:, :-1], table.iloc[:, -1]


def render_widget(widget):
    return widget._repr_mimebundle_()["text/html"]


def list_outputs():
    """Return markup for Chinese tables, so that every Latin word is the package's own."""
    outputs = {}
    for name in ("watermelon2a", "watermelon3"):
        X, y = load(name)
        for estimator in (dtviz.C45Classifier, dtviz.CARTClassifier, dtviz.J48Classifier):
            model, key = estimator().fit(X, y), f"{name} {estimator.__name__}"
            outputs[f"{key} picture"] = dtviz.draw(model, row=X.iloc[7]).svg
            outputs[f"{key} rules"] = str(model.tree_.rules())
            solutions = [
                *map(explain.node, model.tree_),
                explain.prediction(model, X.iloc[7]),
                explain.weakest_link(model),
                explain.cost_complexity(model, 0.05),
                explain.pruning(dtviz.post_prune(model, X[:7], y[:7]), 0),
            ]
            outputs[f"{key} solutions"] = " ".join(solution.html for solution in solutions)
    model = dtviz.CARTClassifier().fit(X, y)
    outputs["thresholds"] = explain.thresholds(X["密度"], y).html
    outputs["subsets"] = explain.subsets(X["纹理"], y).html
    outputs["region plot"] = plots.regions(model).svg
    outputs["threshold plot"] = plots.thresholds(X["密度"], y).svg
    outputs["alpha plot"] = plots.alpha_curve(model, X, y).svg
    outputs["importance plot"] = plots.importances(model).svg
    return outputs


def extract_text(markup):
    soup = BeautifulSoup(markup, "html.parser")
    for element in soup(["style", "metadata"]):
        element.decompose()
    return soup.get_text(" ")


@pytest.fixture(scope="module")
def translated_outputs():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(i18n, "_catalog", CyrillicTranslations())
        return list_outputs()


def test_no_english_word_is_left(translated_outputs):
    words = {
        name: set(re.findall("[A-Za-z]{2,}", extract_text(markup))) - UNTRANSLATED
        for name, markup in translated_outputs.items()
    }
    assert {name: left for name, left in words.items() if left} == {}


def test_translation_changes_no_number_in_worked_solutions(translated_outputs):
    for name, markup in list_outputs().items():
        if name.endswith(("solutions", "rules")):
            texts = map(extract_text, (markup, translated_outputs[name]))
            expected, actual = (re.findall(r"\d+(?:\.\d+)?", text) for text in texts)
            assert actual == expected, name
