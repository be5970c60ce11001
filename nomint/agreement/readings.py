"""How to read each coefficient, in words."""

from dataclasses import dataclass

from nomint.agreement.estimate import Estimate


@dataclass(frozen=True)
class Reading:
    title: str
    meaning: str


READINGS = {
    "kappa": Reading(
        "K",
        "Agreement beyond chance (Siegel and Castellan’s K, or Fleiss’s kappa): 1 is perfect, and "
        "0 is what guessing from the pooled label shares would give.",
    ),
    "observed": Reading(
        "Observed agreement",
        "How often two judges gave an item the same label, with no allowance for chance.",
    ),
    "alpha": Reading(
        "Krippendorff’s alpha",
        "Reads like K, and stays close to it unless items have uneven numbers of labels.",
    ),
    "ac1": Reading(
        "Gwet’s AC1",
        "Allows less for chance when one label dominates. Far above K, it means that the "
        "disagreement is about the rare labels.",
    ),
    "cohen": Reading(
        "Cohen’s kappa",
        "Like K for two judges, but with chance taken from each judge’s own label shares.",
    ),
}


def verdict(kappa: Estimate) -> str:
    """What a K says of the labels, by the usual bars of .67 and .80 and by its interval."""
    if kappa.value is None or kappa.low is None or kappa.high is None:
        return kappa.reason
    if kappa.low >= 0.8:
        return "Reliable: the whole interval is above the usual bar of 0.80."
    if kappa.low >= 0.67:
        return "Enough for tentative conclusions: the whole interval is above 0.67."
    if kappa.high < 0.67:
        return "Too low to rely on: the whole interval is below 0.67."
    return "Not settled: the interval includes 0.67, the usual bar for tentative conclusions."
