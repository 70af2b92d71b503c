"""The commands, one module each."""

from rotstift.cli.commands import (
    adapt,
    analyse,
    demo,
    evaluate,
    experiment,
    export,
    give,
    grade,
    inspect,
    models,
    reuse,
    rubric,
    score,
    simulate,
    status,
    train,
)

COMMANDS = {
    "adapt": adapt.command,
    "analyse": analyse.command,
    "demo": demo.command,
    "evaluate": evaluate.command,
    "experiment": experiment.command,
    "export": export.command,
    "give": give.command,
    "grade": grade.command,
    "inspect": inspect.command,
    "models": models.command,
    "reuse": reuse.command,
    "rubric": rubric.command,
    "score": score.command,
    "simulate": simulate.command,
    "status": status.command,
    "train": train.command,
}
