"""The choices and defaults of the experiments, in a module light enough for the command line's help."""

from rotstift.messages import Message

METHODS = {
    "adaptive": Message("Rotstift's default, which learns from each decision."),
    "paper": Message(
        "The clustering of Horbach et al. (2014) at each threshold, in the best of their four conditions. "
        "The threshold and the condition are chosen in hindsight, so it has no stop rule."
    ),
    "paper-40": Message(
        "That clustering as a rater gets it in Rotstift: one threshold that leaves 40% to grade, then spot checks."
    ),
    "uncertainty": Message("Logistic regression on character n-grams, which asks for the answer it is least sure of."),
}
DEFAULT_METHODS = ("adaptive", "paper", "paper-40")
FEWEST_ANSWERS = 15
ORDERS = 20

SCORERS = {
    "neural-unweighted": Message("The paper's transformer, trained here on the training set."),
    "neural": Message("The paper's transformer, trained here on the training set, with class weights."),
    "paper-rules": Message("The paper's rules, with its similarity threshold of 0.987."),
    "paper-rules-tuned": Message("The paper's rules, with the similarity threshold that fits the training set best."),
    "rules": Message("Rotstift's scorer without a language model."),
    "hybrid": Message("Rotstift's default scorer."),
}
